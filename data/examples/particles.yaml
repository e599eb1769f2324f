# yaml-language-server: $schema=../schemas/workload.json
format: 1
file: particles.cl
global: 1000192 # the count, rounded up to whole groups
local: 256
args: { count: 1000000, seconds: 0.01 }
buffers: { alive: "random:0:2" }
