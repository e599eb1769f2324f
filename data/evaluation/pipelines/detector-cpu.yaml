mode: serial
file: stages.cl
global: 33554432
local: 256
stages:
  - { device: cpu, kernel: modulate, bind: { in: a, out: pairs } }
  - { device: cpu, kernel: power, bind: { in: pairs, out: b } }
