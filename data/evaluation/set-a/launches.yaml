# The launches of set A.

- name: demosaic
  file: imaging.cl
  kernel: demosaic
  global: [4032, 3024]
  local: [16, 16]
  args: { width: 4032, height: 3024 }
- name: bilateral
  file: imaging.cl
  kernel: bilateral
  global: [1280, 720]
  local: [16, 16]
  args: { width: 1280, height: 720, radius: 4, spaceScale: 0.05, rangeScale: 20 }
- name: undistort
  file: imaging.cl
  kernel: undistort
  global: [1920, 1080]
  local: [32, 8]
  args: { width: 1920, height: 1080, k1: -0.18, k2: 0.03 }
- name: tile_histograms
  file: imaging.cl
  kernel: tile_histograms
  global: [512, 384]
  local: [16, 16]
  args: { width: 2048 }
  buffers: { luma: random:0:256 }

- name: fft_pass
  file: signal.cl
  kernel: fft_pass
  global: 2097152
  local: 128
  args: { span: 64 }
- name: resample
  file: signal.cl
  kernel: resample
  global: 480000
  local: 256
  args: { count: 480000, up: 160, down: 147, taps: 32 }
- name: biquad
  file: signal.cl
  kernel: biquad
  global: 512
  local: 64
  args: { channels: 512, frames: 4096 }
- name: beamform
  file: signal.cl
  kernel: beamform
  global: [16384, 64]
  local: [64, 4]
  args: { samples: 16384, elements: 48 }

- name: layer_norm
  file: learning.cl
  kernel: layer_norm
  global: 524288
  local: 128
  args: { columns: 768 }
- name: depthwise
  file: learning.cl
  kernel: depthwise
  global: [96, 56, 56]
  local: [32, 4, 2]
  args: { side: 56, channels: 96 }
- name: embedding_bag
  file: learning.cl
  kernel: embedding_bag
  global: [64, 8192]
  local: [64, 2]
  args: { features: 64, bagSize: 20 }
  buffers: { ids: random:0:500000 }
- name: forest
  file: learning.cl
  kernel: forest
  global: 65536
  local: 128
  args: { features: 28, trees: 100, depth: 6 }
  buffers: { samples: random:0:1, splitFeature: random:0:28, threshold: random:0:1 }

- name: wave
  file: physics.cl
  kernel: wave
  global: [256, 256, 128]
  local: [32, 4, 2]
  args: { nx: 256, ny: 256, nz: 128 }
- name: push_particles
  file: physics.cl
  kernel: push_particles
  global: 2000128
  local: 256
  args: { count: 2000000, side: 512, dt: 0.001 }
  buffers: { particles: random:0:1 }
- name: ising
  file: physics.cl
  kernel: ising
  global: [1024, 2048]
  local: [64, 4]
  args: { columns: 1024, rows: 2048, beta: 0.44 }
  buffers: { spins: random:-1:2, others: random:-1:2, seeds: random:0:4294967295 }
- name: kepler
  file: physics.cl
  kernel: kepler
  global: 200000
  local: 64
  args: { count: 200000 }
  buffers: { meanAnomaly: random:0:6.28, eccentricity: random:0:0.8 }

- name: pagerank
  file: graphs.cl
  kernel: pagerank
  global: 500224
  local: 256
  args: { vertices: 500000 }
  buffers: { starts: iota:12, sources: random:0:500000, outDegree: random:1:24 }
- name: relax_edges
  file: graphs.cl
  kernel: relax_edges
  global: 3145728
  local: 256
  args: { count: 3145728 }
  buffers: { edges: random:0:400000, lengths: random:1:1000, distance: random:0:2000 }
- name: floyd_step
  file: graphs.cl
  kernel: floyd_step
  global: [1024, 1024]
  local: [16, 16]
  args: { vertices: 1024, k: 300 }
  buffers: { distance: random:1:1000 }
- name: random_walks
  file: graphs.cl
  kernel: random_walks
  global: 65536
  local: 64
  args: { vertices: 65536, length: 40 }
  buffers: { starts: iota:10, targets: random:0:65536 }

- name: asian_option
  file: finance.cl
  kernel: asian_option
  global: 262144
  local: 256
  args: { spot: 100, strike: 105, drift: 0.0001, volatility: 0.0126, steps: 252 }
- name: american_put
  file: finance.cl
  kernel: american_put
  global: 262144
  local: 256
  args: { values: 1024 }
  buffers: { options: random:0.2:2 }
- name: bond_values
  file: finance.cl
  kernel: bond_values
  global: 50048
  local: 128
  args: { bonds: 50000 }
  buffers: { payments: random:1:61 }
- name: rolling_volatility
  file: finance.cl
  kernel: rolling_volatility
  global: [2560, 500]
  local: [128, 1]
  args: { days: 2520, window: 60 }

- name: filter_revenue
  file: databases.cl
  kernel: filter_revenue
  global: 65536
  local: 256
  args: { rows: 6000000, from: 730, to: 1095 }
  buffers: { date: random:0:2555, quantity: random:1:51 }
# The slots stand for a table that is two thirds full, in which nearly every probe misses.
- name: hash_probe
  file: databases.cl
  kernel: hash_probe
  global: 4194304
  local: 256
  args: { rows: 4194304, mask: 2097151 }
  buffers: { keys: random:1:4000000, slotKeys: random:0:3 }
- name: lower_bound
  file: databases.cl
  kernel: lower_bound
  global: 1048576
  local: 128
  args: { size: 8000000 }
  buffers: { sorted: iota:4, queries: random:0:32000000 }
- name: unpack_column
  file: databases.cl
  kernel: unpack_column
  global: 8388608
  local: 256
  args: { rows: 8388608, bits: 11 }
  buffers: { packed: random:0:4294967295 }

- name: skin
  file: geometry.cl
  kernel: skin
  global: 30016
  local: 64
  args: { vertices: 30000 }
  buffers: { bones: random:0:80 }
- name: face_normals
  file: geometry.cl
  kernel: face_normals
  global: 700032
  local: 128
  args: { faces: 700000 }
  buffers: { corners: random:0:350000 }
- name: point_in_polygon
  file: geometry.cl
  kernel: point_in_polygon
  global: 524288
  local: 256
  args: { sides: 200 }
  buffers: { points: random:0:1, polygon: random:0:1 }
- name: sphere_trace
  file: geometry.cl
  kernel: sphere_trace
  global: [1280, 720]
  local: [8, 8]
  args: { width: 1280, height: 720 }

- name: chacha20
  file: crypto.cl
  kernel: chacha20
  global: 524288
  local: 128
- name: crc32_sectors
  file: crypto.cl
  kernel: crc32_sectors
  global: 32768
  local: 64
  args: { sectorBytes: 512 }
  buffers: { data: random:0:256, table: random:0:4294967295 }
- name: probable_primes
  file: crypto.cl
  kernel: probable_primes
  global: 262144
  local: 256
  args: { first: 1000000001 }
- name: ntt_layer
  file: crypto.cl
  kernel: ntt_layer
  global: 98304
  local: 128
  args: { span: 16 }

- name: count_kmers
  file: genomics.cl
  kernel: count_kmers
  global: 4600064
  local: 256
  args: { length: 4600000, k: 11 }
  buffers: { bases: random:0:4 }
- name: extend_seeds
  file: genomics.cl
  kernel: extend_seeds
  global: 32768
  local: 64
  args: { window: 64 }
  buffers: { reads: random:0:4, reference: random:0:4, positions: random:0:50000000 }
- name: genotype_distances
  file: genomics.cl
  kernel: genotype_distances
  global: [1024, 1024]
  local: [16, 16]
  args: { samples: 1024, words: 128 }
- name: scan_motif
  file: genomics.cl
  kernel: scan_motif
  global: 8388608
  local: 256
  args: { length: 8388608, motifLength: 18, allowed: 4 }
  buffers: { bases: random:0:4, penalties: random:0:2 }
