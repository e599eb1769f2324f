# A profile from D. Gerzhoy's Ph.D. thesis, University of Maryland.
format: 1
name: LavaMD
chip: gem5-apu
groups: 1000
groupSize: 100
stages:
  - { device: cpu, bytesPerItem: 78.54 }
  - { device: gpu, bytesPerItem: 78.54 }
