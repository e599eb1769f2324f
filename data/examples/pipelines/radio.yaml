format: 1
name: Radio front end
chip: gem5-apu
file: radio.cl
groups: 16384
groupSize: 256
stages:
  - { device: cpu, kernel: unpack, args: { gain: 0.01 } }
  - { device: gpu, kernel: filter, args: { n: 4194304 } }
  - { device: cpu, kernel: power, global: 262144, local: 64 }
