mode: serial
file: stages.cl
global: 33554432
local: 256
stages:
  - { device: cpu, kernel: gain, bind: { in: a, out: b } }
  - { device: cpu, kernel: accumulate, bind: { in: b } }
  - { device: cpu, kernel: accumulate, bind: { in: a } }
