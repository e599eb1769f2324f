# The OpenCL kernels of Parboil (yuhc/gpu-parboil, commit ccf3d31): the opencl_base versions, and opencl for mri-q.
# The data sets are not in that repository, so every size that comes from one is inferred.

# A million nodes, of which 4,096 are in the frontier.
- name: bfs.BFS_kernel
  file: benchmarks/bfs/src/opencl_base/kernel.cl
  kernel: BFS_kernel
  global: 4096
  local: 256
  args: { no_of_nodes: 4096, gray_shade: 16677219, k: 10, local_q_tail: 4, local_q: 6400, shift: 4 }
  buffers: { q1: random:0:1000000 }

# A lattice of 208 points a side.
- name: cutcp.opencl_cutoff_potential_lattice
  file: benchmarks/cutcp/src/opencl_base/kernel.cl
  kernel: opencl_cutoff_potential_lattice
  global: [832, 208, 2]
  local: [8, 8, 2]
  args: { binDim_x: 32, binDim_y: 32, offset: 25368, h: 0.5, cutoff2: 144, inv_cutoff2: 0.006944, zRegionIndex: 13 }
  buffers: { binBaseAddr: random:0:104, NbrListLen: const:335, NbrList: random:-3:4 }

# An image of 996 by 1,040 values and 256 by 4,096 bins, with the host's settings for groups of 256 and 24 KiB of local
# memory.
- name: histo.histo_prescan_kernel
  file: benchmarks/histo/src/opencl_base/histo_prescan.cl
  kernel: histo_prescan_kernel
  global: 32768
  local: 256
  defines: { PRESCAN_THREADS: 256, KB: 24, UNROLL: 16, BINS_PER_BLOCK: 24576, BLOCK_X: 28 }
  args: { size: 1035840 }
# This version needs a group of half a row, so its image is cut to 512 columns.
- name: histo.histo_intermediates_kernel
  file: benchmarks/histo/src/opencl_base/histo_intermediates.cl
  kernel: histo_intermediates_kernel
  global: 16640
  local: 256
  defines: { PRESCAN_THREADS: 256, KB: 24, UNROLL: 16, BINS_PER_BLOCK: 24576, BLOCK_X: 28 }
  args: { height: 1040, width: 512, input_pitch: 256 }
- name: histo.histo_intermediates_kernel_compat
  file: benchmarks/histo/src/opencl_base/histo_intermediates.cl
  kernel: histo_intermediates_kernel_compat
  global: 16640
  local: 256
  defines: { PRESCAN_THREADS: 256, KB: 24, UNROLL: 16, BINS_PER_BLOCK: 24576, BLOCK_X: 28 }
  args: { height: 1040, width: 996, input_pitch: 498 }
- name: histo.histo_main_kernel
  file: benchmarks/histo/src/opencl_base/histo_main.cl
  kernel: histo_main_kernel
  global: [7168, 7]
  local: [256, 1]
  defines: { PRESCAN_THREADS: 256, KB: 24, UNROLL: 16, BINS_PER_BLOCK: 24576, BLOCK_X: 28 }
  args: { num_elements: 1035840, sm_range_min: 18, sm_range_max: 24, histo_height: 4096, histo_width: 256 }
- name: histo.histo_final_kernel
  file: benchmarks/histo/src/opencl_base/histo_final.cl
  kernel: histo_final_kernel
  global: 21504
  local: 256
  defines: { PRESCAN_THREADS: 256, KB: 24, UNROLL: 16, BINS_PER_BLOCK: 24576, BLOCK_X: 28 }
  args: { sm_range_min: 18, sm_range_max: 24, histo_height: 4096, histo_width: 256 }

- name: lbm.performStreamCollide_kernel
  file: benchmarks/lbm/src/opencl_base/kernel.cl
  kernel: performStreamCollide_kernel
  global: [14400, 150]
  local: [120, 1]

# 2,655,910 samples on a grid of 256 points a side.
- name: mri-gridding.binning_kernel
  file: benchmarks/mri-gridding/src/opencl_base/GPU_kernels.cl
  kernel: binning_kernel
  global: 2656000
  local: 256
  defines:
    CUTOFF2_VAL: 6.25
    CUTOFF_VAL: 2.5
    CEIL_CUTOFF_VAL: "3.0"
    GRIDSIZE_VAL1: 256
    GRIDSIZE_VAL2: 256
    GRIDSIZE_VAL3: 256
    SIZE_XY_VAL: 65536
    ONE_OVER_CUTOFF2_VAL: 0.16
  args: { n: 2655910, binsize: 128, gridNumElems: 16777216 }
  buffers: { sample_g: random:0:256, binCount_g: zeros }
- name: mri-gridding.reorder_kernel
  file: benchmarks/mri-gridding/src/opencl_base/GPU_kernels.cl
  kernel: reorder_kernel
  global: 2656000
  local: 256
  defines:
    CUTOFF2_VAL: 6.25
    CUTOFF_VAL: 2.5
    CEIL_CUTOFF_VAL: "3.0"
    GRIDSIZE_VAL1: 256
    GRIDSIZE_VAL2: 256
    GRIDSIZE_VAL3: 256
    SIZE_XY_VAL: 65536
    ONE_OVER_CUTOFF2_VAL: 0.16
  args: { n: 2655910 }
  buffers: { idxValue_g: random:0:2655910 }
# One sample in each bin is six times as many as the real data has.
- name: mri-gridding.gridding_GPU
  file: benchmarks/mri-gridding/src/opencl_base/GPU_kernels.cl
  kernel: gridding_GPU
  global: [256, 32768, 2]
  local: [8, 4, 2]
  defines:
    CUTOFF2_VAL: 6.25
    CUTOFF_VAL: 2.5
    CEIL_CUTOFF_VAL: "3.0"
    GRIDSIZE_VAL1: 256
    GRIDSIZE_VAL2: 256
    GRIDSIZE_VAL3: 256
    SIZE_XY_VAL: 65536
    ONE_OVER_CUTOFF2_VAL: 0.16
  args: { beta: 18.5547 }
  buffers: { sample_g: random:0:256, binStartAddr_g: iota }
- name: mri-gridding.splitSort
  file: benchmarks/mri-gridding/src/opencl_base/sort.cl
  kernel: splitSort
  global: 664064
  local: 256
  args: { numElems: 2655910, iter: 3 }
  buffers: { keys: random:0:16777216 }
- name: mri-gridding.splitRearrange
  file: benchmarks/mri-gridding/src/opencl_base/sort.cl
  kernel: splitRearrange
  global: 664064
  local: 256
  args: { numElems: 2655910, iter: 3 }
  buffers: { keys_i: random:0:16777216, histo: iota:64 }
- name: mri-gridding.scan_L1_kernel
  file: benchmarks/mri-gridding/src/opencl_base/scanLargeArray.cl
  kernel: scan_L1_kernel
  global: 8388864
  local: 256
  defines: { DYN_LOCAL_MEM_SIZE: 1092 }
  args: { n: 16777217, data_offset: 0, inter_offset: 0 }
- name: mri-gridding.scan_inter1_kernel
  file: benchmarks/mri-gridding/src/opencl_base/scanLargeArray.cl
  kernel: scan_inter1_kernel
  global: 32768
  local: 128
  defines: { DYN_LOCAL_MEM_SIZE: 1092 }
  args: { iter: 1 }
- name: mri-gridding.scan_inter2_kernel
  file: benchmarks/mri-gridding/src/opencl_base/scanLargeArray.cl
  kernel: scan_inter2_kernel
  global: 32768
  local: 128
  defines: { DYN_LOCAL_MEM_SIZE: 1092 }
  args: { iter: 1 }
- name: mri-gridding.uniformAdd
  file: benchmarks/mri-gridding/src/opencl_base/scanLargeArray.cl
  kernel: uniformAdd
  global: 8388864
  local: 256
  defines: { DYN_LOCAL_MEM_SIZE: 1092 }
  args: { n: 16777217, data_offset: 0, inter_offset: 0 }

# 262,144 voxels and 2,048 samples.
- name: mri-q.ComputePhiMag_GPU
  file: benchmarks/mri-q/src/opencl/kernels.cl
  kernel: ComputePhiMag_GPU
  global: 2048
  local: 256
  args: { numK: 2048 }
- name: mri-q.ComputeQ_GPU
  file: benchmarks/mri-q/src/opencl/kernels.cl
  kernel: ComputeQ_GPU
  global: 262144
  local: 256
  args: { numK: 2048, kGlobalIndex: 0 }

# Frames of 176 by 144 pixels.
- name: sad.mb_sad_calc
  file: benchmarks/sad/src/opencl_base/sad_kernel.cl
  kernel: mb_sad_calc
  global: [2684, 36]
  local: [61, 1]
  defines:
    MAX_POS: 1089
    CEIL_POS: 61
    POS_PER_THREAD: 18
    MAX_POS_PADDED: 1096
    THREADS_W: 1
    THREADS_H: 1
    SEARCH_RANGE: 16
    SEARCH_DIMENSION: 33
  args: { mb_width: 11, mb_height: 9, img_ref.width: 176, img_ref.height: 144 }
- name: sad.larger_sad_calc_8
  file: benchmarks/sad/src/opencl_base/sad_kernel.cl
  kernel: larger_sad_calc_8
  global: [352, 36]
  local: [32, 4]
  defines:
    MAX_POS: 1089
    CEIL_POS: 61
    POS_PER_THREAD: 18
    MAX_POS_PADDED: 1096
    THREADS_W: 1
    THREADS_H: 1
    SEARCH_RANGE: 16
    SEARCH_DIMENSION: 33
  args: { mb_width: 11, mb_height: 9 }
- name: sad.larger_sad_calc_16
  file: benchmarks/sad/src/opencl_base/sad_kernel.cl
  kernel: larger_sad_calc_16
  global: [352, 9]
  local: [32, 1]
  defines:
    MAX_POS: 1089
    CEIL_POS: 61
    POS_PER_THREAD: 18
    MAX_POS_PADDED: 1096
    THREADS_W: 1
    THREADS_H: 1
    SEARCH_RANGE: 16
    SEARCH_DIMENSION: 33
  args: { mb_width: 11, mb_height: 9 }

# Matrices of 1,024 by 992 and 992 by 1,056.
- name: sgemm.mysgemmNT
  file: benchmarks/sgemm/src/opencl_base/kernel.cl
  kernel: mysgemmNT
  global: [1024, 1056]
  local: [16, 16]
  args: { lda: 1024, ldb: 1056, ldc: 1024, k: 992, alpha: 1, beta: 0 }

# 146,689 rows of 25 entries.
- name: spmv.spmv_jds_naive
  file: benchmarks/spmv/src/opencl_base/kernel.cl
  kernel: spmv_jds_naive
  global: 146880
  local: 192
  args: { dim: 146689 }
  buffers: { d_perm: iota, jds_ptr_int: iota:146720, sh_zcnt_int: const:25 }

# A grid of 512 by 512 by 64 points.
- name: stencil.naive_kernel
  file: benchmarks/stencil/src/opencl_base/kernel.cl
  kernel: naive_kernel
  global: [512, 510, 62]
  local: [256, 1, 1]
  args: { nx: 512, ny: 512, nz: 64 }

# 100 random sets of 487 points.
- name: tpacf.gen_hists
  file: benchmarks/tpacf/src/opencl_base/kernel.cl
  kernel: gen_hists
  global: 51456
  local: 256
  args: { NUM_SETS: 100, NUM_ELEMENTS: 487 }
