format: 1
extends: fermi
description: The fermi preset with a second GPU of about half the size
moreGpus:
  - units: 8
    discrete:
      dram: { channels: 4, bandwidth: 118 GB/s }
sources:
  - "An example: no such machine was measured."
