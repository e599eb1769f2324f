mode: serial
file: stages.cl
global: 33554432
local: 256
dataOn: device
stages:
  - { device: gpu, kernel: modulate, bind: { in: a, out: pairs } }
  - { device: gpu, kernel: power, bind: { in: pairs, out: b } }
