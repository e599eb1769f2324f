# STREAM in a loop, with the host taking the data back after every kernel.
format: 1
name: stream-sync
chip: fermi
file: stream.cl
global: 16777216
local: 256
repeat: 10
sync: true
kernels:
  - kernel: copy
  - { kernel: scale, args: { factor: 3 } }
  - kernel: add
  - { kernel: triad, args: { factor: 3 } }
