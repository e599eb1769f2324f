# A profile from D. Gerzhoy's Ph.D. thesis, University of Maryland.
format: 1
name: Evolutionary programming
chip: gem5-apu
groups: 32
groupSize: 256
stages:
  - { device: cpu, bytesPerItem: 4024 }
  - { device: gpu, bytesPerItem: 8024 }
  - { device: cpu, bytesPerItem: 16 }
