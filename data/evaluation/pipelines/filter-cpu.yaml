mode: serial
file: stages.cl
global: 33554432
local: 256
stages:
  - { device: cpu, kernel: gain, bind: { in: a, out: b } }
  - { device: cpu, kernel: smooth, bind: { in: b, out: c } }
