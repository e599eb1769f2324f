# A graph of kernels: two branches from one input, joined by a sum.
format: 1
name: diamond
file: stream.cl
global: 4194304
local: 256
kernels:
  - { name: stage, kernel: copy, bind: { a: input, c: staged } }
  - { name: left, kernel: scale, args: { factor: 2 }, bind: { c: staged, b: doubled }, after: stage }
  - { name: right, kernel: scale, args: { factor: 3 }, bind: { c: staged, b: tripled }, after: stage }
  - { name: join, kernel: add, bind: { a: doubled, b: tripled, c: output }, after: [left, right] }
