# yaml-language-server: $schema=../../schemas/tuning.json
format: 1
file: distances.cu
args: { n: 4096, depth: 256 }
params:
  SIDE: [8, 16, 32]
  EACH: [1, 2, 4, 8]
  STEP: [8, 16, 32]
restrict:
  - 8 * STEP * SIDE * EACH <= 49152
block: [SIDE, SIDE]
grid: [n/(SIDE*EACH), n/(SIDE*EACH)]
