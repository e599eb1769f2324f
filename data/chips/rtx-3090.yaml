format: 1
extends: h100-host
description: NVIDIA GeForce RTX 3090 on PCIe 4 x16, with the host of h100-host
gpu:
  architecture: sm_86
  units: 82
  clock: 1.695 GHz
  doubleLanes: 2
  halfLanes: 128
  matrixLanes: 256
  warpgroupMatrixLanes: 256
  residentWarps: 48
  residentGroups: 16
  localMemory: { size: 100 KiB, latency: 23 cycles }
  l1: { size: 128 KiB, latency: 33 cycles, bandwidth: 128 B/cycle }
  l2: { size: 6 MiB, latency: 220 cycles, bandwidth: 1536 B/cycle }
  dispatchInterval: 1 cycle
  discrete:
    dram: { channels: 24, banks: 16, row: 2 KiB, bandwidth: 936 GB/s, latency: 150 ns, activateInterval: 2.5 ns }
    link: { bandwidth: 26 GB/s }
  activePowerPerUnit: 3.2 W
  idlePower: 30 W
sources:
  - "Units, boost clock, lanes, tensor rates with float sums, cache sizes and DRAM bandwidth: NVIDIA Ampere GA102 GPU Architecture whitepaper. Residents and local memory: CUDA C++ Programming Guide, compute capability 8.6."
  - "Estimates: latencies, the second level's bandwidth, DRAM organisation, the link's usable bandwidth, and powers. The rest is h100-host's."
  - "Checked only by how it ranks Kernel Tuner's configurations (docs/figures.md)."
