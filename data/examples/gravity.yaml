# yaml-language-server: $schema=../schemas/workload.json
format: 1
file: gravity.cu
grid: 128
block: 128
shared: 2 KiB
args: { count: 16384, softening: 0.001 }
chip: h100-host
