# yaml-language-server: $schema=../schemas/workload.json
format: 1
file: heat.cl
global: [192, 192, 192]
local: [32, 4, 2]
args: { side: 192, rate: 0.1 }
