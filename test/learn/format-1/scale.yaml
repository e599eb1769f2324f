file: scale.cl
global: 4096
local: 64
