# yaml-language-server: $schema=../schemas/workload.json
format: 1
file: nearest.cl
global: 131072
local: 128
args: { centreCount: 8, dimensions: 64 }
