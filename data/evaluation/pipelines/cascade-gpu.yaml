mode: serial
file: stages.cl
global: 33554432
local: 256
dataOn: device
stages:
  - { device: gpu, kernel: gain, bind: { in: a, out: b } }
  - { device: gpu, kernel: gain, bind: { in: b, out: a } }
  - { device: gpu, kernel: gain, bind: { in: a, out: b } }
  - { device: gpu, kernel: gain, bind: { in: b, out: a } }
