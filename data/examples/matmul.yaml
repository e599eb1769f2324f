# yaml-language-server: $schema=../schemas/workload.json
format: 1
file: matmul.cl
global: [1024, 1024]
args: { inner: 512 }
defines: { TILE: 16 }
