# A profile from D. Gerzhoy's Ph.D. thesis, University of Maryland.
format: 1
name: Canny edges
chip: gem5-apu
groups: 32026
groupSize: 256
multipleOf: 956
stages:
  - { device: gpu, bytesPerItem: 2 }
  - { device: gpu, bytesPerItem: 3 }
  - { device: cpu, bytesPerItem: 3 }
  - { device: cpu, bytesPerItem: 2 }
