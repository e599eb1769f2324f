format: 1
name: h100-calibrated
description: cpu-skylake-avx512-Intel(R) Xeon(R) Processor with NVIDIA H100 80GB HBM3
cpu:
  cores: 16                        # reported
  threadsPerCore: 1                # reported
  clock: 2.65 GHz                  # probed. With all cores busy and no power limit
  vectorWidth: 64 B                # reported
  vectorizer: innermost            # reported. innermost loops only (GCC, PoCL), or across work-items too (Intel)
  issueWidth: 4                    # assumed. Instructions a cycle
  floatPipes: 2                    # probed. Full-width multiply-adds a cycle
  loadPipes: 2                     # assumed. Full-width loads a cycle
  floatLatencyCycles: 4            # probed. Of a multiply or multiply-add
  addLatencyCycles: 2              # probed
  reorderWindow: 224               # assumed. Instructions in flight behind a load that misses
  missesInFlight: 10               # assumed. First-level misses, per core
  prefetchLines: 26                # probed. How far the stream prefetcher runs ahead; 0 is off
  l1:
    size: 48 KiB                   # reported
    line: 64 B                     # reported
    ways: 12                       # reported
    latency: 1.84 ns               # probed. From a load to its use on a hit
    bandwidth: 228 GB/s            # probed. Of one instance
  l2:
    size: 2 MiB                    # reported
    line: 64 B                     # reported
    ways: 16                       # reported
    latency: 7.05 ns               # probed. From a load to its use on a hit
    bandwidth: 134 GB/s            # probed. Of one instance
    sharedByCores: 1               # reported
  launchLatency: 57.4 us           # probed. To start and join the threads of a launch
  activePowerPerCore: 10 W         # assumed
  idlePower: 5 W                   # assumed
gpu:
  units: 132                       # reported. Subslices, compute units or multiprocessors
  clock: 1.98 GHz                  # reported
  warpWidth: 32                    # reported
  lanes: 128                       # probed. Single-precision multiply-adds a cycle, per unit
  integerLanes: 128                # probed
  doubleLanes: 64                  # probed
  specialLanes: 16                 # probed. Transcendentals
  completionCycles: 4              # probed. Before a warp can use the result of its own arithmetic
  loadsInFlight: 16                # assumed. Per warp, in a loop that the compiler unrolls
  missesInFlight: 512              # assumed. Lines that one unit can be waiting for
  residentWarps: 64                # probed. Per unit
  residentGroups: 32               # probed. Per unit
  maxGroupSize: 1024               # reported
  registers:
    count: 65536                   # assumed. 32-bit registers per unit
    maxPerItem: 255                # assumed
    granule: 256                   # assumed. A warp's registers are rounded up to this
    warpGranule: 4                 # assumed. The warps that fit are rounded down to this
  localMemory:
    size: 221 KiB                  # probed. Per unit
    granule: 128 B                 # assumed
    reservedPerGroup: 1 KiB        # assumed
    banks: 32                      # assumed
    latency: 14.7 ns               # probed
    carvedFromL1: true             # assumed. What the resident groups use is taken out of the first-level cache
  l1:                              # Per unit, write-through
    size: 250 KiB                  # probed
    line: 128 B                    # assumed
    ways: 16                       # assumed
    latency: 20.1 ns               # probed. From a load to its use on a hit
    bandwidth: 250 GB/s            # probed. Of one instance
    sector: 32 B                   # assumed. The part of a line that is fetched on its own
  l2:
    size: 48 MiB                   # probed
    line: 128 B                    # assumed
    ways: 16                       # assumed
    latency: 143 ns                # probed. From a load to its use on a hit
    bandwidth: 8.55 TB/s           # probed. Of one instance
    sector: 32 B                   # assumed. The part of a line that is fetched on its own
    writePolicy: write-back        # assumed. write-back or write-through
  launchLatency: 20.2 us           # probed. When the host waits for each launch
  queuedLaunchLatency: 7.02 us     # probed. When launches are queued back to back
  dispatchInterval: 609 ps         # probed. Between two groups leaving the dispatcher
  groupTurnover: 350 ns            # assumed. From a group's end to the start of the next in its place
  gatedDispatch: false             # assumed. The dispatcher can be held to a run-ahead distance
  discrete:                        # The GPU's own memory, and its link to the host
    dram:
      channels: 156                # probed
      bandwidth: 3.25 TB/s         # probed. The peak of all channels together
      burst: 64 B                  # assumed. The least that one read or write moves
      banks: 64                    # assumed. Per channel
      row: 1 KiB                   # assumed
      interleave: 1 KiB            # assumed. Neighbouring pieces of this size lie in different channels
      latency: 176 ns              # probed. What a read of an open row adds to a miss in the last cache
      rowMissLatency: 28 ns        # assumed. To close a row and open another: tRP + tRCD
      activateInterval: 4.9 ns     # assumed. Between two rows opening on one channel: tFAW / 4
      turnaround: 8 ns             # assumed. Bus time lost in going from reads to writes and back
      busOverhead: 0.045           # assumed
      activateEnergy: 900 pJ       # assumed. For one row
      readEnergy: 1.8 nJ           # assumed. For one burst
      writeEnergy: 1.8 nJ          # assumed
      backgroundPower: 15 W        # assumed. Standby and refresh, all channels together
    link:
      bandwidth: 54 GB/s           # probed
      latency: 17.5 us             # probed
  activePowerPerUnit: 3.5 W        # assumed
  idlePower: 70 W                  # assumed
moreGpus: []                       # Further discrete GPUs, each as its differences from gpu
llc:                               # The last-level cache
  size: 4096.25 KiB                # probed
  line: 64 B                       # reported
  ways: 20                         # reported
  latency: 38.3 ns                 # probed. From a load to its use on a hit
  bandwidth: 401 GB/s              # probed. Of one instance
  policy: victim                   # probed. inclusive keeps what the CPU reads, victim what its l2 evicts
  gpu: none                        # assumed. What it keeps for the GPU: none, writes or read-inclusive
  speculativeRead: false           # assumed. A miss reads DRAM at once, even if another cache has the line
dram:
  channels: 6                      # probed
  bandwidth: 114 GB/s              # probed. The peak of all channels together
  burst: 64 B                      # assumed. The least that one read or write moves
  banks: 16                        # assumed. Per channel
  row: 8 KiB                       # assumed
  interleave: 128 B                # assumed. Neighbouring pieces of this size lie in different channels
  latency: 57 ns                   # probed. What a read of an open row adds to a miss in the last cache
  rowMissLatency: 28.2 ns          # assumed. To close a row and open another: tRP + tRCD
  activateInterval: 5.4 ns         # assumed. Between two rows opening on one channel: tFAW / 4
  turnaround: 10 ns                # assumed. Bus time lost in going from reads to writes and back
  busOverhead: 0.045               # assumed
  activateEnergy: 3.45 nJ          # assumed. For one row
  readEnergy: 2.93 nJ              # assumed. For one burst
  writeEnergy: 2.55 nJ             # assumed
  backgroundPower: 1 W             # assumed. Standby and refresh, all channels together
powerLimit: none                   # The clocks drop until the package draws no more
sources:
  - "Reported and probed: cpu-skylake-avx512-Intel(R) Xeon(R) Processor, through Portable Computing Language 5.0+debian."
  - "Reported and probed: NVIDIA H100 80GB HBM3, through NVIDIA CUDA 580.178.04."
  - "Assumed: as in comet-lake and h100-host."
