# yaml-language-server: $schema=../schemas/workload.json
format: 1
file: spmv.cl
global: 1024
local: 64
args: { rows: 1024 }
buffers:
  rowStarts: network.mtx:offsets
  columns: network.mtx:columns
  values: network.mtx:values
