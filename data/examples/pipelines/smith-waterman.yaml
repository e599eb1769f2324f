# A profile from D. Gerzhoy's Ph.D. thesis, University of Maryland.
format: 1
name: Smith-Waterman
chip: gem5-apu
groups: 4097
groupSize: 512
stages:
  - { device: gpu, bytesPerItem: 37 }
  - { device: cpu, bytesPerItem: 36 }
