# yaml-language-server: $schema=../schemas/workload.json
format: 1
file: blend.cl
global: 2073600 # 1920 x 1080
local: 256
args: { opacity: 0.25 }
