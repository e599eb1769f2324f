format: 1
description: NVIDIA H100 80GB HBM3 on PCIe 5 x16, with 16 Xeon cores of a virtual machine
cpu:
  cores: 16
  threadsPerCore: 1
  clock: 2.5 GHz
  vectorWidth: 32 B
  vectorizer: innermost
  issueWidth: 6
  floatPipes: 2
  loadPipes: 3
  floatLatencyCycles: 4
  addLatencyCycles: 2
  reorderWindow: 512
  missesInFlight: 16
  prefetchLines: 19
  l1: { size: 48 KiB, line: 64 B, ways: 12, latency: 5 cycles, bandwidth: 116 B/cycle }
  l2: { size: 2 MiB, line: 64 B, ways: 16, latency: 16 cycles, bandwidth: 48 B/cycle, sharedByCores: 1 }
  launchLatency: 3.4 us
  activePowerPerCore: 5 W
  idlePower: 25 W
gpu:
  architecture: sm_90
  units: 132
  clock: 1.98 GHz
  warpWidth: 32
  lanes: 128
  integerLanes: 64
  doubleLanes: 64
  specialLanes: 16
  multiplyLanes: 64
  halfLanes: 256
  matrixLanes: 1300
  warpgroupMatrixLanes: 2048
  constantCache: true
  atomicCycles: 3
  instructions:
    compare: { pipe: integer }
    widen: { pipe: integer }
    convert: { ordinary: 0, special: 1 }
  completionCycles: 4
  loadsInFlight: 14
  missesInFlight: 512
  residentWarps: 64
  residentGroups: 32
  maxGroupSize: 1024
  registers: { count: 65536, maxPerItem: 255, granule: 256, warpGranule: 4 }
  localMemory:
    { size: 228 KiB, granule: 128 B, reservedPerGroup: 1 KiB, banks: 32, latency: 29 cycles, carvedFromL1: true }
  l1: { size: 256 KiB, line: 128 B, sector: 32 B, ways: 16, latency: 32 cycles, bandwidth: 128 B/cycle }
  l2:
    {
      size: 50 MiB,
      line: 128 B,
      sector: 32 B,
      ways: 16,
      latency: 284 cycles,
      bandwidth: 7.9 TB/s,
      writePolicy: write-back,
    }
  launchLatency: 9.12 us
  queuedLaunchLatency: 1.88 us
  dispatchInterval: 0.604 ns
  groupTurnover: 416 ns
  gatedDispatch: false
  discrete:
    dram:
      channels: 160
      bandwidth: 3352 GB/s
      burst: 64 B
      banks: 64
      row: 1 KiB
      interleave: 1 KiB
      latency: 204 ns
      rowMissLatency: 28 ns
      activateInterval: 5.34 ns
      turnaround: 8 ns
      busOverhead: 0.045
      activateEnergy: 0.9 nJ
      readEnergy: 1.8 nJ
      writeEnergy: 1.8 nJ
      backgroundPower: 15 W
    link: { bandwidth: 55.2 GB/s, latency: 8 us }
  activePowerPerUnit: 3.5 W
  idlePower: 70 W
llc:
  size: 300 MiB
  line: 64 B
  ways: 20
  latency: 41 ns
  bandwidth: 240 GB/s
  policy: victim
  gpu: none
  speculativeRead: false
dram:
  channels: 8
  bandwidth: 150 GB/s
  burst: 64 B
  banks: 64
  row: 8 KiB
  interleave: 128 B
  latency: 84 ns
  rowMissLatency: 32 ns
  activateInterval: 2.9 ns
  turnaround: 10 ns
  busOverhead: 0.07
  activateEnergy: 1.7 nJ
  readEnergy: 2.3 nJ
  writeEnergy: 2 nJ
  backgroundPower: 8 W
powerLimit: 42.8 W
sources:
  - "Measured on this machine (data/measurements/h100/machine.json): cores, units, clocks, cache sizes, CPU cache ways, cache and DRAM latencies, the bandwidths of the CPU's private caches and the GPU's second level, residents, registers, local memory size, arithmetic latency, launch and dispatch costs, and the link."
  - "dram.bandwidth is the part of the host's that this virtual machine reached, and vectorWidth what its compiler used."
  - "Granules: the occupancy tables in tmcdonell/cuda, Analysis/Device.chs. First-level size: CUDA C++ Programming Guide, 20.8.3."
  - "Fitted to eight measured kernels, as bench/fit.ts does: cpu.prefetchLines, llc.bandwidth, gpu.loadsInFlight, gpu.groupTurnover, the HBM's activateInterval, and powerLimit, which stands for the clock that the shared host keeps with all 16 cores busy."
  - "Pipes: CUDA C++ Programming Guide, arithmetic throughput, and the H100 whitepaper for wgmma. mma reaches 62% of that rate: Luo and others, IPDPS 2024. atomicCycles is from the generated kernels' timings."
  - "Estimates: every other figure, including GPU cache ways, misses in flight, DRAM organisation and timings, energies and powers."
