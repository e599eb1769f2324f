# STREAM in a loop, with no sync between its kernels.
format: 1
name: stream
chip: fermi
file: stream.cl
global: 16777216
local: 256
repeat: 10
sync: false
kernels:
  - kernel: copy
  - { kernel: scale, args: { factor: 3 } }
  - kernel: add
  - { kernel: triad, args: { factor: 3 } }
