# A profile from D. Gerzhoy's Ph.D. thesis, University of Maryland. That both stages read the points is our reading.
format: 1
name: K-means
chip: gem5-apu
groups: 2048
groupSize: 256
stages:
  - { device: gpu, bytesPerItem: 140 }
  - { device: cpu, bytesPerItem: 144, sharing: RR }
