file: pick.cl
global: 2048
args: { salt: "18446744073709551615", gain: 0.1, spare: 64 }
buffers: { at: "at.mtx:columns", a: "random:0:2" }
