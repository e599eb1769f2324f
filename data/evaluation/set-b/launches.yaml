# The launches of set B.

- name: nv12_to_rgba
  file: video.cl
  kernel: nv12_to_rgba
  global: [1920, 1080]
  local: [32, 4]
  args: { width: 3840 }
- name: dct_blocks
  file: video.cl
  kernel: dct_blocks
  global: [1920, 1080]
  local: [8, 8]
  args: { width: 1920 }
- name: stereo_match
  file: video.cl
  kernel: stereo_match
  global: [1248, 376]
  local: [32, 8]
  args: { width: 1248, range: 96 }
  buffers: { left: random:0:4294967295, right: random:0:4294967295 }
- name: backproject
  file: video.cl
  kernel: backproject
  global: [512, 512]
  local: [16, 16]
  args: { side: 512, angles: 360, detectors: 736 }

- name: mel_bands
  file: audio.cl
  kernel: mel_bands
  global: [64, 3000]
  local: [64, 1]
  args: { bins: 513, bands: 64 }
- name: autocorrelate
  file: audio.cl
  kernel: autocorrelate
  global: 256000
  local: 256
  args: { hop: 480 }
- name: cfar
  file: audio.cl
  kernel: cfar
  global: [4096, 256]
  local: [256, 1]
  args: { ranges: 4096, guard: 2, training: 16, factor: 6 }
- name: mix_down
  file: audio.cl
  kernel: mix_down
  global: 4096
  local: 64
  args: { frames: 4096, count: 24 }

- name: quantised_matvec
  file: inference.cl
  kernel: quantised_matvec
  global: 704512
  local: 64
  args: { columns: 4096 }
- name: causal_attention
  file: inference.cl
  kernel: causal_attention
  global: [512, 24]
  local: [64, 1]
  args: { tokens: 512 }
- name: adam
  file: inference.cl
  kernel: adam
  global: 11000064
  local: 256
  args: { count: 11000000, rate: 0.001 }
- name: suppress_boxes
  file: inference.cl
  kernel: suppress_boxes
  global: 6016
  local: 64
  args: { count: 6000, limit: 0.7 }
  buffers: { boxes: random:0:600 }

- name: advect
  file: engineering.cl
  kernel: advect
  global: [2048, 2048]
  local: [16, 16]
  args: { side: 2048, dt: 1 }
  buffers: { velocity: random:-3:3 }
- name: tridiagonal
  file: engineering.cl
  kernel: tridiagonal
  global: 8192
  local: 64
  args: { n: 128 }
- name: restrict_grid
  file: engineering.cl
  kernel: restrict_grid
  global: [64, 64, 64]
  local: [8, 8, 4]
  args: { side: 64 }
- name: rotate_qubit
  file: engineering.cl
  kernel: rotate_qubit
  global: 8388608
  local: 256
  args: { qubit: 13, c: 0.8, s: 0.6 }

- name: jump_pointers
  file: networks.cl
  kernel: jump_pointers
  global: 1048576
  local: 256
  args: { count: 1048576, hops: 4 }
  buffers: { parent: random:0:1048576 }
- name: common_neighbours
  file: networks.cl
  kernel: common_neighbours
  global: 400000
  local: 128
  args: { count: 400000 }
  buffers: { edges: random:0:50000, starts: iota:16, targets: random:0:50000 }
- name: local_maxima
  file: networks.cl
  kernel: local_maxima
  global: 1500160
  local: 256
  args: { vertices: 1500000 }
  buffers: { starts: iota:8, targets: random:0:1500000, priority: random:0:4294967295 }
- name: classify_packets
  file: networks.cl
  kernel: classify_packets
  global: 65536
  local: 128
  args: { count: 500 }
  buffers: { headers: random:0:4294967295, rules: random:0:256 }

- name: implied_volatility
  file: risk.cl
  kernel: implied_volatility
  global: 100096
  local: 128
  args: { count: 100000 }
  buffers: { strike: random:0.7:1.3, years: random:0.1:2, quote: random:0.02:0.4 }
- name: backtest
  file: risk.cl
  kernel: backtest
  global: [64, 64]
  local: [16, 4]
  args: { ticks: 20000 }
  buffers: { prices: random:95:105 }
- name: annual_losses
  file: risk.cl
  kernel: annual_losses
  global: 262144
  local: 256
  args: { mostEvents: 32, retention: 0.3, limit: 0.5 }
  buffers: { eventCounts: random:0:33, events: random:0:1000000 }
- name: sobol
  file: risk.cl
  kernel: sobol
  global: [65536, 32]
  local: [256, 1]
  args: { count: 65536 }

- name: group_sums
  file: analytics.cl
  kernel: group_sums
  global: 5000192
  local: 256
  args: { rows: 5000000 }
  buffers: { group: random:0:10000 }
- name: contains
  file: analytics.cl
  kernel: contains
  global: 524288
  local: 128
  args: { width: 64, length: 6 }
  buffers: { column: random:97:123, pattern: random:97:123 }
- name: bloom_filter
  file: analytics.cl
  kernel: bloom_filter
  global: 2097152
  local: 256
  args: { mask: 67108863 }
  buffers: { keys: random:0:4294967295, bits: random:0:4294967295 }
- name: bitonic_stage
  file: analytics.cl
  kernel: bitonic_stage
  global: 524288
  local: 256
  args: { size: 65536, stride: 8 }
  buffers: { pairs: random:0:4294967295 }

- name: jump_flood
  file: spatial.cl
  kernel: jump_flood
  global: [1024, 1024]
  local: [16, 16]
  args: { side: 1024, jump: 32 }
  buffers: { in: random:-256:1024 }
- name: viewshed
  file: spatial.cl
  kernel: viewshed
  global: [768, 768]
  local: [8, 8]
  args: { side: 768, towerX: 300, towerY: 420, eye: 400 }
  buffers: { heights: random:100:110 }
- name: morton_codes
  file: spatial.cl
  kernel: morton_codes
  global: 120064
  local: 256
  args: { count: 120000 }
- name: fuse_depth
  file: spatial.cl
  kernel: fuse_depth
  global: [256, 256]
  local: [32, 8]
  args: { side: 256, voxel: 0.01, focal: 525 }
  buffers: { depth: random:2.4:2.6 }

- name: merkle_level
  file: coding.cl
  kernel: merkle_level
  global: 131072
  local: 64
- name: xtea
  file: coding.cl
  kernel: xtea
  global: 2097152
  local: 256
- name: parity_shards
  file: coding.cl
  kernel: parity_shards
  global: [1048576, 4]
  local: [256, 1]
  args: { shardBytes: 1048576, count: 10 }
  buffers: { shards: random:0:256, generator: random:1:256 }
- name: base64
  file: coding.cl
  kernel: base64
  global: 3500032
  local: 256
  args: { triples: 3500000 }
  buffers: { bytes: random:0:256 }

- name: edit_distance
  file: biology.cl
  kernel: edit_distance
  global: 131072
  local: 128
  args: { length: 150 }
  buffers: { reads: random:0:4 }
- name: minimisers
  file: biology.cl
  kernel: minimisers
  global: 3000064
  local: 256
  args: { windows: 3000000, k: 15, span: 10 }
  buffers: { bases: random:0:4 }
- name: partial_likelihoods
  file: biology.cl
  kernel: partial_likelihoods
  global: [20032, 4]
  local: [64, 1]
  args: { sites: 20000 }
- name: score_poses
  file: biology.cl
  kernel: score_poses
  global: 65536
  local: 128
  args: { count: 40, side: 80 }
  buffers: { shifts: random:15:65, atoms: random:-12:12, types: random:0:8 }
