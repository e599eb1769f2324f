format: 1
extends: picasso
description: AMD A10-7850K with Radeon R7, two channels of DDR3-2133
cpu:
  threadsPerCore: 1
  clock: 3.8 GHz
  issueWidth: 2
  floatPipes: 0.25
  floatLatencyCycles: 6
  addLatencyCycles: 5
  reorderWindow: 128
  missesInFlight: 8
  prefetchLines: 6
  l1: { size: 16 KiB, ways: 4 }
  l2: { size: 2 MiB, ways: 16, latency: 20 cycles, bandwidth: 16 B/cycle, sharedByCores: 2 }
  launchLatency: 12 us
  activePowerPerCore: 15 W
  idlePower: 10 W
gpu:
  halfLanes: 64
  units: 8
  clock: 720 MHz
  maxGroupSize: 256
  l2: { size: 512 KiB, latency: 190 cycles }
  launchLatency: 34 us
  queuedLaunchLatency: 8 us
  dispatchInterval: 11 ns
  activePowerPerUnit: 4 W
  idlePower: 2 W
llc: none
dram:
  bandwidth: 34.1 GB/s
  banks: 8
  latency: 70 ns
  rowMissLatency: 26 ns
  activateInterval: 6.25 ns
  activateEnergy: 7 nJ
  readEnergy: 5.5 nJ
  writeEnergy: 5.5 nJ
  backgroundPower: 1.4 W
powerLimit: 95 W
sources:
  - "Cores, GPU units and clock, and DRAM speed: guru3d.com, review of the A10-7860K."
  - "CPU cache sizes and ways: InstLatx64's CPUID dump of Kaveri."
  - "Launch latencies, and floatPipes (two cores share one floating-point unit; 63 GFLOP/s): clpeak on this chip (krrishnarraj/clpeak, results at commit 18c668f)."
  - "maxGroupSize: what AMD's OpenCL driver reports for GCN parts (ROCm issue 330), and the most that its Catalyst compiler accepts (preda/gpuowl issue 7)."
  - "Estimates: the other figures here, including the GPU's second-level cache and the DDR3 timings and energies."
  - "GCN 2 has no packed halves."
