format: 1
name: Edge detection
chip: gem5-apu
file: edges.cl
global: [2048, 2048]
local: [64, 4]
stages:
  - { device: gpu, kernel: smooth, args: { width: 2048, height: 2048 } }
  - { device: gpu, kernel: gradient, args: { width: 2048, height: 2048 } }
  - { device: cpu, kernel: threshold, args: { width: 2048, least: 0.1 }, bind: { in: slope } }
