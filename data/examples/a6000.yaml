# yaml-language-server: $schema=../schemas/chip.json
format: 1
extends: rtx-3090
description: NVIDIA RTX A6000 on PCIe 4 x16
gpu:
  units: 84
  clock: 1.8 GHz
  matrixLanes: 512
  warpgroupMatrixLanes: 512
  discrete:
    dram: { bandwidth: 768 GB/s }
sources:
  - "Units, boost clock, tensor rate and DRAM bandwidth: NVIDIA RTX A6000 data sheet. It is the same processor as the RTX 3090."
