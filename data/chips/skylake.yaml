format: 1
extends: comet-lake
description: Intel Core i7-6700 with HD Graphics 530, two channels of DDR4-2133
cpu: { cores: 4, clock: 3.7 GHz, activePowerPerCore: 12 W }
gpu: { clock: 1.15 GHz, launchLatency: 34 us }
llc: { size: 8 MiB, latency: 42 cycles, bandwidth: 60 B/cycle }
dram: { bandwidth: 34.1 GB/s, latency: 52 ns }
sources:
  - "Cores and threads: toUpperCase78/intel-processors. GPU clock and DRAM: notebookinfo.de, Intel Core i7-6700."
  - "Cache size: InstLatx64's CPUID dump of the i7-6700K, a sibling."
  - "GPU launch latency: clpeak on an HD Graphics 530 (krrishnarraj/clpeak, results at commit 18c668f)."
  - "Estimates: the all-core clock, latencies, cache bandwidth and power."
