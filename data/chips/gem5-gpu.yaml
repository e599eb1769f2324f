format: 1
extends: fermi
description: The simulated integrated chip of Gerzhoy's nested-parallelism study, with a Fermi-like GPU
cpu:
  threadsPerCore: 1
  clock: 2.6 GHz
  vectorWidth: 16 B
  vectorizer: innermost
  floatPipes: 1
  l1: { size: 64 KiB }
  l2: { size: 2 MiB, ways: 16, latency: 16 cycles }
gpu:
  units: 16
  clock: 900 MHz
  l1: { size: 128 KiB, line: 128 B, sector: 128 B, latency: 40 cycles, bandwidth: 128 B/cycle }
  l2: { size: 2 MiB, line: 128 B, sector: 128 B, ways: 16, latency: 130 cycles, bandwidth: 256 B/cycle }
  launchLatency: 4.5 us
  queuedLaunchLatency: 1 us
  discrete: none
  activePowerPerUnit: 3 W
  idlePower: 3 W
llc: none
dram: { channels: 8, bandwidth: 110 GB/s, backgroundPower: 4 W }
sources:
  - "Cores, units, clocks, resident warps, cache sizes, DRAM bandwidth and GPU launch latency: D. Gerzhoy, Ph.D. thesis, University of Maryland."
  - "Estimates: the other figures here."
