format: 1
extends: comet-lake
description: The round figures that the catalogue's values are worked with
llc: { size: 8 MiB }
gpu:
  units: 4
  warpWidth: 32
  residentWarps: 64
  residentGroups: 16
  registers: { count: 65536 }
  localMemory: { size: 64 KiB, reservedPerGroup: 0, banks: 16 }
  l2: { size: 512 KiB, line: 64 B, sector: 64 B }
