format: 1
extends: h100-host
description: NVIDIA H200 141GB on PCIe 5 x16, with the host of h100-host
gpu:
  discrete:
    dram: { channels: 192, bandwidth: 4800 GB/s }
sources:
  - "DRAM bandwidth and its six stacks: NVIDIA H200 data sheet. The processor is the H100's, so every other figure is h100-host's."
  - "Written without looking at its timings, and then checked against 433 of them (docs/figures.md)."
