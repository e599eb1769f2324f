format: 1
extends: h100-host
description: NVIDIA Jetson AGX Orin 64GB, 12 Cortex-A78AE cores and an Ampere GPU on LPDDR5-6400
cpu:
  cores: 12
  clock: 2.2 GHz
  vectorWidth: 16 B
  issueWidth: 4
  loadPipes: 2
  reorderWindow: 160
  missesInFlight: 12
  l1: { size: 64 KiB, ways: 4, latency: 4 cycles, bandwidth: 32 B/cycle }
  l2: { size: 256 KiB, ways: 8, latency: 11 cycles, bandwidth: 24 B/cycle }
  launchLatency: 8 us
  activePowerPerCore: 1.4 W
  idlePower: 4 W
gpu:
  architecture: sm_87
  matrixLanes: 1024
  warpgroupMatrixLanes: 1024
  units: 16
  clock: 1.3 GHz
  doubleLanes: 2
  missesInFlight: 256
  residentWarps: 48
  residentGroups: 16
  localMemory: { size: 164 KiB }
  l1: { size: 192 KiB, latency: 34 cycles }
  l2: { size: 4 MiB, latency: 200 cycles, bandwidth: 512 B/cycle }
  launchLatency: 15 us
  queuedLaunchLatency: 4 us
  dispatchInterval: 3 ns
  discrete: none
  activePowerPerUnit: 2.2 W
  idlePower: 2 W
llc: { size: 6 MiB, ways: 16, latency: 50 cycles, bandwidth: 96 B/cycle }
dram:
  channels: 16
  bandwidth: 204.8 GB/s
  burst: 32 B
  busOverhead: 0.18
  banks: 16
  row: 2 KiB
  latency: 130 ns
  rowMissLatency: 36 ns
  activateInterval: 5 ns
  activateEnergy: 1 nJ
  readEnergy: 1 nJ
  writeEnergy: 1 nJ
  backgroundPower: 1.5 W
powerLimit: 60 W
sources:
  - "Cores, clock, and CPU cache sizes and ways: Linux, tegra234.dtsi, and ThomasKaiser/sbc-bench. The three 2 MiB cluster caches are taken as one, and the 4 MiB system cache is left out."
  - "GPU units and second-level size: NVIDIA's technical brief, as summarised at jishuzhan.net. Residents and local memory: tmcdonell/cuda, sm_87. First-level size: CUDA C++ Programming Guide, 20.7.3."
  - "Estimates: the other figures here, including the GPU's clock, all of the DRAM and the powers."
  - "Pipes: CUDA C++ Programming Guide, arithmetic throughput at compute capability 8.7, and the Jetson AGX Orin technical brief for the tensor cores."
