# A profile from D. Gerzhoy's Ph.D. thesis, University of Maryland. The number of groups is our choice.
format: 1
name: Wavelet transform
chip: gem5-apu
groups: 16384
groupSize: 256
stages:
  - { device: cpu, bytesPerItem: 3 }
  - { device: gpu, bytesPerItem: 15 }
