# yaml-language-server: $schema=../schemas/workload.json
format: 1
file: dot.cl
global: 262144
local: 256
args:
  count: 8388608
  partial: 1 KiB # a __local pointer takes its size
