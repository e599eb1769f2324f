format: 1
name: this-machine
description: cpu-skylake-avx512-Intel(R) Xeon(R) Processor with NVIDIA H100 80GB HBM3
cpu:
  cores: 16
  threadsPerCore: 1
  clock: 2.58 GHz                  # With all cores busy and no power limit
  vectorWidth: 64 B
  vectorizer: innermost            # innermost loops only (GCC, PoCL), or across work-items too (Intel)
  issueWidth: 4                    # Instructions a cycle
  floatPipes: 2                    # Full-width multiply-adds a cycle
  loadPipes: 2                     # Full-width loads a cycle
  floatLatencyCycles: 4            # Of a multiply or multiply-add
  addLatencyCycles: 2
  reorderWindow: 224               # Instructions in flight behind a load that misses
  missesInFlight: 10               # First-level misses, per core
  prefetchLines: 24                # How far the stream prefetcher runs ahead; 0 is off
  prefetchPages: 32                # The pages that it follows at once
  prefetchStep: 2                  # The longest step that it recognises, in lines
  page: 4 KiB
  atomicCycles: 20                 # How long an atomic holds the core
  instructions:
    integer: { instructions: 1, dividerCycles: 0, latencyCycles: 1 }
    float: { instructions: 1, dividerCycles: 0, latencyCycles: 4 }
    load: { instructions: 1, dividerCycles: 0, latencyCycles: 0 }
    store: { instructions: 1, dividerCycles: 0, latencyCycles: 0 }
    constantDivide: { instructions: 4, dividerCycles: 0, latencyCycles: 6 }
    integerDivide: { instructions: 4, dividerCycles: 6, latencyCycles: 20 }
    divide: { instructions: 1, dividerCycles: 4, latencyCycles: 12 }
    special: { instructions: 3, dividerCycles: 2, latencyCycles: 12 }
    library: { instructions: 40, dividerCycles: 0, latencyCycles: 40 }
  runtime:                         # The costs of an OpenCL runtime's code, in place of a compiler's
    cycles:
      integer: 0.37                # An integer operation or a choice
      address: 0.1                 # One that a loop replaces by a step
      float: 0.5                   # A floating-point operation
      minimum: 1.3                 # fmin or fmax, which must mind NaNs
      divide: 1                    # A division or a square root
      integerDivide: 7             # By a number that is not known to the compiler
      exp: 28                      # An exponential
      log: 70                      # A logarithm
      sine: 80                     # A sine or a cosine
      power: 400                   # pow
      library: 70                  # Any other function of the library
      load: 0.25                   # From the first cache
      store: 1                     # To the first cache
      atomic: 100                  # On global memory
      localAtomic: 25              # On local memory
      branch: 0.4                  # A branch or the end of an iteration
      mispredict: 25               # A branch that data sends the other way
      region: 1                    # A turn of the loop over work-items between two barriers
      saved: 1                     # A value that is kept in memory across a barrier
      group: 30                    # Handing a work-group to a thread
    itemVectorGain: 1              # Where the loop over work-items could be vectorised
    loopVectorGain: 1              # Where a loop of the kernel could be
    chainStretch: 1                # A chain's time over the sum of its latencies
  tlb:
    entries: 2048
    missTime: 5 ns                 # For which a miss holds the page walkers
  l1:
    size: 48 KiB
    line: 64 B
    ways: 12
    latency: 1.96 ns               # From a load to its use on a hit
    bandwidth: 223 GB/s            # Of one instance
  l2:
    size: 2 MiB
    line: 64 B
    ways: 16
    latency: 6.93 ns               # From a load to its use on a hit
    bandwidth: 133 GB/s            # Of one instance
    sharedByCores: 1
  launchLatency: 63 us             # To start and join the threads of a launch
  activePowerPerCore: 10 W
  idlePower: 5 W
gpu:
  units: 132                       # Subslices, compute units or multiprocessors
  clock: 1.98 GHz
  warpWidth: 32
  lanes: 128                       # Single-precision multiply-adds a cycle, per unit
  integerLanes: 128
  doubleLanes: 64
  specialLanes: 16                 # Transcendentals
  instructions:
    integer: { ordinary: 1, special: 0, pipe: integer }
    float: { ordinary: 1, special: 0, pipe: float }
    load: { ordinary: 1, special: 0, pipe: float }
    store: { ordinary: 1, special: 0, pipe: float }
    constantDivide: { ordinary: 4, special: 0, pipe: integer }
    integerDivide: { ordinary: 18, special: 2, pipe: integer }
    divide: { ordinary: 9, special: 1, pipe: float }
    special: { ordinary: 1, special: 1, pipe: float }
    library: { ordinary: 18, special: 1, pipe: float }
  tagsPerCycle: 4                  # The lines that a banked first cache looks up a cycle
  completionCycles: 4              # Before a warp can use the result of its own arithmetic
  loadsInFlight: 16                # Per warp, in a loop that the compiler unrolls
  missesInFlight: 512              # Lines that one unit can be waiting for
  residentWarps: 64                # Per unit
  residentGroups: 32               # Per unit
  groupLimitFor: all               # residentGroups limits all groups, those with barriers, or those of several-warps
  maxGroupSize: 1024
  registers:
    count: 65536                   # 32-bit registers per unit
    maxPerItem: 255
    granule: 256                   # A warp's registers are rounded up to this
    warpGranule: 4                 # The warps that fit are rounded down to this
  localMemory:
    size: 221 KiB                  # Per unit
    granule: 128 B
    powerOfTwo: false              # A group's share is rounded up to a power of two
    reservedPerGroup: 1 KiB
    banks: 32
    bankWidth: 4 B
    latency: 14.7 ns
    carvedFromL1: true             # What the resident groups use is taken out of the first-level cache
  l1:                              # Per unit, write-through
    size: 256 KiB
    line: 128 B
    ways: 16
    latency: 20.1 ns               # From a load to its use on a hit
    bandwidth: 250 GB/s            # Of one instance
    sector: 32 B                   # The part of a line that is fetched on its own
  l2:
    size: 48 MiB
    line: 128 B
    ways: 16
    latency: 143 ns                # From a load to its use on a hit
    bandwidth: 8.46 TB/s           # Of one instance
    sector: 32 B                   # The part of a line that is fetched on its own
    writePolicy: write-back        # write-back or write-through
  launchLatency: 21 us             # When the host waits for each launch
  queuedLaunchLatency: 6.32 us     # When launches are queued back to back
  dispatchInterval: 609 ps         # Between two groups leaving the dispatcher
  groupTurnover: 350 ns            # From a group's end to the start of the next in its place
  gatedDispatch: false             # The dispatcher can be held to a run-ahead distance
  discrete:                        # The GPU's own memory, and its link to the host
    dram: { channels: 156, bandwidth: 3250000000000, burst: 64, banks: 64, row: 1024, rowsInQueue: 3, queuedBursts: 32, writesPerTurn: 24, interleave: 1024, latency: 1.73e-7, rowMissLatency: 2.8e-8, activateInterval: 4.9e-9, turnaround: 8e-9, busOverhead: 0.045, activateEnergy: 9e-10, readEnergy: 1.8e-9, writeEnergy: 1.8e-9, backgroundPower: 15 }
    link: { bandwidth: 49800000000, latency: 0.0000177 }
  activePowerPerUnit: 3.5 W
  idlePower: 70 W
moreGpus: []                       # Further discrete GPUs, each as its differences from gpu
llc:                               # The last-level cache
  size: 4096.25 KiB
  line: 64 B
  ways: 20
  latency: 37.6 ns                 # From a load to its use on a hit
  bandwidth: 457 GB/s              # Of one instance
  policy: victim                   # inclusive keeps what the CPU reads, victim what its l2 evicts
  gpu: none                        # What it keeps for the GPU: none, writes or read-inclusive
  speculativeRead: false           # A miss reads DRAM at once, even if another cache has the line
dram:
  channels: 7
  bandwidth: 130 GB/s              # The peak of all channels together
  burst: 64 B                      # The least that one read or write moves
  banks: 16                        # Per channel
  row: 8 KiB
  rowsInQueue: 3                   # The rows that a bank keeps up with in turn
  queuedBursts: 32                 # Per channel
  writesPerTurn: 24                # Gathered before the bus turns round
  interleave: 128 B                # Neighbouring pieces of this size lie in different channels
  latency: 58.2 ns                 # What a read of an open row adds to a miss in the last cache
  rowMissLatency: 28.2 ns          # To close a row and open another: tRP + tRCD
  activateInterval: 5.4 ns         # Between two rows opening on one channel: tFAW / 4
  turnaround: 10 ns                # Bus time lost in going from reads to writes and back
  busOverhead: 0.18                # Bus time lost to refresh and to switching ranks and bank groups
  activateEnergy: 3.45 nJ          # For one row
  readEnergy: 2.93 nJ              # For one burst
  writeEnergy: 2.55 nJ
  backgroundPower: 1 W             # Standby and refresh, all channels together
powerLimit: none                   # The clocks drop until the package draws no more
joinLatency: 0 s                   # What using both devices adds to the CPU's part
only: none                         # The one device that has a driver
stalledPower: 0.4                  # What a stalled core or unit draws, of its active power
sources:
  - "Reported and probed: cpu-skylake-avx512-Intel(R) Xeon(R) Processor, through Portable Computing Language 5.0+debian."
  - "Reported and probed: NVIDIA H100 80GB HBM3, through NVIDIA CUDA 580.178.04."
  - "Assumed: as in comet-lake and h100-host."
