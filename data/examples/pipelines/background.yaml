# A profile from D. Gerzhoy's Ph.D. thesis, University of Maryland.
format: 1
name: Background extraction
chip: gem5-apu
groups: 97200
groupSize: 64
stages:
  - { device: cpu, bytesPerItem: 6 }
  - { device: gpu, bytesPerItem: 6 }
