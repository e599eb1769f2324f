format: 1
extends: h100-host
description: NVIDIA A100-PCIE-40GB on PCIe 4 x16
gpu:
  units: 108
  clock: 1.41 GHz
  lanes: 64
  doubleLanes: 32
  localMemory: { size: 164 KiB }
  l1: { size: 192 KiB }
  l2: { size: 40 MiB, latency: 200 cycles, bandwidth: 3000 B/cycle }
  dispatchInterval: 1 cycles
  discrete:
    dram: { channels: 40, bandwidth: 1555 GB/s }
    link: { bandwidth: 26 GB/s }
  activePowerPerUnit: 1.6 W
  idlePower: 40 W
sources:
  - "NVIDIA's published figures for the A100, quoted from memory: units, boost clock, lanes, cache and local memory sizes, and DRAM bandwidth."
  - "Estimates: second-level latency and bandwidth (per unit and cycle as measured on the H100), dispatch, the link's usable bandwidth, and powers."
