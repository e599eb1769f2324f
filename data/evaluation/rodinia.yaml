# The OpenCL kernels of Rodinia (yuhc/gpu-rodinia, commit 9c10d3e) at the sizes of its run scripts.

# Inferred: a million keys and 10,000 or 6,000 queries. No generated contents resemble a tree.
- name: b+tree.findK
  file: opencl/b+tree/kernel/kernel_gpu_opencl.cl
  kernel: findK
  global: 2560000
  local: 256
  defines: { DEFAULT_ORDER: 256 }
  args: { height: 2, knodes_elem: 7874 }
  buffers: { currKnodeD: zeros, offsetD: zeros, keysD: random:0:1000000 }
- name: b+tree.findRangeK
  file: opencl/b+tree/kernel/kernel_gpu_opencl_2.cl
  kernel: findRangeK
  global: 1536000
  local: 256
  defines: { DEFAULT_ORDER_2: 256 }
  args: { height: 2, knodes_elem: 7874 }
  buffers:
    currKnodeD: zeros
    offsetD: zeros
    lastKnodeD: zeros
    offset_2D: zeros
    startD: random:0:1000000
    endD: random:0:1000000

- name: backprop.bpnn_layerforward_ocl
  file: opencl/backprop/backprop_kernel.cl
  kernel: bpnn_layerforward_ocl
  global: [16, 4194304]
  local: [16, 16]
  args: { input_node: 64, weight_matrix: 1024, in: 4194304, hid: 16 }
- name: backprop.bpnn_adjust_weights_ocl
  file: opencl/backprop/backprop_kernel.cl
  kernel: bpnn_adjust_weights_ocl
  global: [16, 4194304]
  local: [16, 16]
  args: { hid: 16, in: 4194304 }

# Inferred from the name graph1MW_6: a million nodes, joined at random.
- name: bfs.BFS_1
  file: opencl/bfs/Kernels.cl
  kernel: BFS_1
  global: 1000192
  local: 256
  args: { no_of_nodes: 1000000 }
  buffers: { g_graph_edges: random:0:1000000 }
- name: bfs.BFS_2
  file: opencl/bfs/Kernels.cl
  kernel: BFS_2
  global: 1000192
  local: 256
  args: { no_of_nodes: 1000000 }

# Inferred: missile.domn.0.2M has 232,536 cells. The host rounds that up to whole groups.
- name: cfd.memset_kernel
  file: opencl/cfd/Kernels.cl
  kernel: memset_kernel
  global: 930816
  local: 192
  args: { val: 0, ct: 930816 }
- name: cfd.initialize_variables
  file: opencl/cfd/Kernels.cl
  kernel: initialize_variables
  global: 232704
  local: 192
  args: { nelr: 232704 }
- name: cfd.compute_step_factor
  file: opencl/cfd/Kernels.cl
  kernel: compute_step_factor
  global: 232704
  local: 192
  args: { nelr: 232704 }
- name: cfd.compute_flux
  file: opencl/cfd/Kernels.cl
  kernel: compute_flux
  global: 232704
  local: 192
  args: { nelr: 232704 }
- name: cfd.time_step
  file: opencl/cfd/Kernels.cl
  kernel: time_step
  global: 232704
  local: 192
  args: { j: 1, nelr: 232704 }

- name: dwt2d.c_CopySrcToComponents
  file: opencl/dwt2d/com_dwt.cl
  kernel: c_CopySrcToComponents
  global: 1048576
  local: 256
  args: { pixels: 1048576 }
# The host divides this size by 9; it is rounded up to whole groups here.
- name: dwt2d.c_CopySrcToComponent
  file: opencl/dwt2d/com_dwt.cl
  kernel: c_CopySrcToComponent
  global: 116736
  local: 256
  args: { pixels: 1048576 }
- name: dwt2d.cl_fdwt53Kernel
  file: opencl/dwt2d/com_dwt.cl
  kernel: cl_fdwt53Kernel
  global: [1152, 15]
  local: [192, 1]
  args: { sx: 1024, sy: 1024, steps: 9, WIN_SIZE_X: 192, WIN_SIZE_Y: 8 }

- name: gaussian.Fan1
  file: opencl/gaussian/gaussianElim_kernels.cl
  kernel: Fan1
  global: 2048
  args: { size: 2048, t: 1024 }
- name: gaussian.Fan2
  file: opencl/gaussian/gaussianElim_kernels.cl
  kernel: Fan2
  global: [2048, 2048]
  args: { size: 2048, t: 1024 }

# Inferred: 104 frames of 744 by 656 pixels. The template and search sizes are the CUDA version's.
- name: heartwall.kernel_gpu_opencl
  file: opencl/heartwall/kernel/kernel_gpu_opencl.cl
  kernel: kernel_gpu_opencl
  global: 13056
  local: 256
  includes: [opencl/heartwall]
  args:
    d_frame_no: 5
    d_common.tSize: 25
    d_common.sSize: 40
    d_common.alpha: 0.87
    d_common.no_frames: 104
    d_common.frame_rows: 656
    d_common.endoPoints: 20
    d_common.in_rows: 51
    d_common.in_cols: 51
    d_common.in_elem: 2601
    d_common.in2_rows: 81
    d_common.in2_cols: 81
    d_common.in2_elem: 6561
    d_common.conv_rows: 131
    d_common.conv_elem: 17161
    d_common.ioffset: 0
    d_common.joffset: 0
    d_common.in2_pad_add_rows: 51
    d_common.in2_pad_add_cols: 51
    d_common.in2_pad_cumv_rows: 183
    d_common.in2_pad_cumv_cols: 183
    d_common.in2_pad_cumv_elem: 33489
    d_common.in2_pad_cumv_sel_rowlow: 52
    d_common.in2_pad_cumv_sel_collow: 1
    d_common.in2_pad_cumv_sel_rows: 131
    d_common.in2_pad_cumv_sel_elem: 23973
    d_common.in2_pad_cumv_sel2_rowlow: 1
    d_common.in2_pad_cumv_sel2_collow: 1
    d_common.in2_sub_cumh_rows: 131
    d_common.in2_sub_cumh_elem: 23973
    d_common.in2_sub_cumh_sel_rowlow: 1
    d_common.in2_sub_cumh_sel_collow: 52
    d_common.in2_sub_cumh_sel_rows: 131
    d_common.in2_sub_cumh_sel_elem: 17161
    d_common.in2_sub_cumh_sel2_rowlow: 1
    d_common.in2_sub_cumh_sel2_collow: 1
    d_common.in2_sub2_rows: 131
    d_common.in2_sub2_elem: 17161
    d_common.in2_sqr_rows: 81
    d_common.in2_sqr_cols: 81
    d_common.in2_sqr_elem: 6561
    d_common.in2_sqr_sub2_elem: 17161
    d_common.in_sqr_rows: 51
    d_common.in_sqr_cols: 51
    d_common.in_sqr_elem: 2601
    d_common.tMask_rows: 131
    d_common.tMask_cols: 131
    d_common.tMask_elem: 17161
    d_common.mask_rows: 10
    d_common.mask_cols: 10
    d_common.mask_conv_rows: 131
    d_common.mask_conv_cols: 131
    d_common.mask_conv_elem: 17161
    d_common.mask_conv_ioffset: 5
    d_common.mask_conv_joffset: 5
  buffers: { d_endoRow: random:150:500, d_endoCol: random:150:500, d_epiRow: random:150:500, d_epiCol: random:150:500 }

- name: hotspot.hotspot
  file: opencl/hotspot/hotspot_kernel.cl
  kernel: hotspot
  global: [2048, 2048]
  local: [16, 16]
  defines: { BLOCK_SIZE: 16 }
  args: { iteration: 4, grid_cols: 1024, grid_rows: 1024, border_cols: 4, border_rows: 4 }

- name: hotspot3D.hotspotOpt1
  file: opencl/hotspot3D/hotspotKernel.cl
  kernel: hotspotOpt1
  global: [512, 512]
  local: [64, 4]
  args: { nx: 512, ny: 512, nz: 8 }

# Inferred: 1,024 equal buckets of 977 floats, each padded to 245 vectors.
- name: hybridsort.histogram1024Kernel
  file: opencl/hybridsort/histogram1024.cl
  kernel: histogram1024Kernel
  global: 6144
  local: 96
  args: { minimum: 0, maximum: 1, dataCount: 1000000 }
  buffers: { d_Data: random:0:1 }
- name: hybridsort.bucketcount
  file: opencl/hybridsort/bucketsort_kernels.cl
  kernel: bucketcount
  global: 7840
  local: 32
  args: { size: 1000000 }
  buffers: { input: random:0:1, l_pivotpoints: iota:0.0009765625 }
- name: hybridsort.bucketprefixoffset
  file: opencl/hybridsort/bucketsort_kernels.cl
  kernel: bucketprefixoffset
  global: 1024
  local: 128
  args: { blocks: 245 }
- name: hybridsort.bucketsort
  file: opencl/hybridsort/bucketsort_kernels.cl
  kernel: bucketsort
  global: 7840
  local: 32
  args: { size: 1000000 }
  buffers: { indice: random:0:4096, d_prefixoffsets: random:0:977, l_offsets: iota:980 }
- name: hybridsort.mergeSortFirst
  file: opencl/hybridsort/mergesort.cl
  kernel: mergeSortFirst
  global: 250880
  local: 256
  args: { listsize: 1003520 }
- name: hybridsort.mergeSortPass
  file: opencl/hybridsort/mergesort.cl
  kernel: mergeSortPass
  global: 16432
  local: 208
  args: { nrElems: 16, threadsPerDiv: 16 }
  buffers: { constStartAddr: iota:245 }
- name: hybridsort.mergepack
  file: opencl/hybridsort/mergesort.cl
  kernel: mergepack
  global: [1024, 1024]
  local: [256, 1]
  buffers: { constStartAddr: iota:245, nullElems: const:3, finalStartAddr: iota:977 }

# Inferred: 819200.txt has 34 features for each point.
- name: kmeans.kmeans_kernel_c
  file: opencl/kmeans/kmeans.cl
  kernel: kmeans_kernel_c
  global: 819200
  local: 256
  args: { npoints: 819200, nclusters: 5, nfeatures: 34, offset: 0, size: 0 }
- name: kmeans.kmeans_swap
  file: opencl/kmeans/kmeans.cl
  kernel: kmeans_swap
  global: 819200
  local: 256
  args: { npoints: 819200, nfeatures: 34 }

# No generated contents resemble the boxes and their lists of neighbours.
- name: lavaMD.kernel_gpu_opencl
  file: opencl/lavaMD/kernel/kernel_gpu_opencl.cl
  kernel: kernel_gpu_opencl
  global: 16000000
  local: 128
  args: { d_par_gpu.alpha: 0.5, d_dim_gpu.number_boxes: 125000 }

# Inferred: frames 640 pixels wide, cropped to 219 rows, with 36 cells in them.
- name: leukocyte.GICOV_kernel
  file: opencl/leukocyte/find_ellipse_kernel.cl
  kernel: GICOV_kernel
  global: 104448
  local: 256
  args: { grad_m: 219, width: 175, height: 596 }
  buffers: { c_tX: random:-20:21, c_tY: random:-20:21 }
- name: leukocyte.dilate_kernel
  file: opencl/leukocyte/find_ellipse_kernel.cl
  kernel: dilate_kernel
  global: 140272
  local: 176
  args: { img_m: 219, img_n: 640, strel_m: 25, strel_n: 25 }
- name: leukocyte.IMGVF_kernel
  file: opencl/leukocyte/track_ellipse_kernel.cl
  kernel: IMGVF_kernel
  global: 9216
  local: 256
  args: { vx: 1, vy: 1, e: 1e-10, max_iterations: 500, cutoff: 0.00001 }
  buffers: { I_offsets: iota:3321, m_array: const:41, n_array: const:81 }
- name: leukocyte.IMGVF_kernel_opt
  file: opencl/leukocyte/track_ellipse_kernel_opt.cl
  kernel: IMGVF_kernel
  global: 9216
  local: 256
  args: { vx: 1, vy: 1, e: 1e-10, max_iterations: 500, cutoff: 0.00001 }
  buffers: { I_offsets: iota:3321, m_array: const:41, n_array: const:81 }

- name: lud.lud_diagonal
  file: opencl/lud/lud_kernel.cl
  kernel: lud_diagonal
  global: 16
  local: 16
  defines: { BLOCK_SIZE: 16 }
  args: { shadow: 1024, matrix_dim: 8192, offset: 4096 }
- name: lud.lud_perimeter
  file: opencl/lud/lud_kernel.cl
  kernel: lud_perimeter
  global: 8160
  local: 32
  defines: { BLOCK_SIZE: 16 }
  args: { dia: 1024, peri_row: 1024, peri_col: 1024, matrix_dim: 8192, offset: 4096 }
- name: lud.lud_internal
  file: opencl/lud/lud_kernel.cl
  kernel: lud_internal
  global: [4080, 4080]
  local: [16, 16]
  defines: { BLOCK_SIZE: 16 }
  args: { peri_row: 1024, peri_col: 1024, matrix_dim: 8192, offset: 4096 }

- name: myocyte.kernel_gpu_opencl
  file: opencl/myocyte/kernel/kernel_gpu_opencl.cl
  kernel: kernel_gpu_opencl
  global: 4
  local: 2
  args: { timeinst: 250 }

# Inferred: 42,764 records, rounded up to a multiple of 64 work-items.
- name: nn.NearestNeighbor
  file: opencl/nn/nearestNeighbor_kernel.cl
  kernel: NearestNeighbor
  global: 42816
  args: { numRecords: 42764, lat: 30, lng: 90 }

- name: nw.nw_kernel1
  file: opencl/nw/nw.cl
  kernel: nw_kernel1
  global: 4096
  local: 16
  defines: { BLOCK_SIZE: 16 }
  args:
    input_itemsets_l: 1156
    reference_l: 1024
    cols: 8193
    penalty: 10
    blk: 256
    block_width: 512
    worksize: 8192
    offset_r: 0
    offset_c: 0
- name: nw.nw_kernel2
  file: opencl/nw/nw.cl
  kernel: nw_kernel2
  global: 4096
  local: 16
  defines: { BLOCK_SIZE: 16 }
  args:
    input_itemsets_l: 1156
    reference_l: 1024
    cols: 8193
    penalty: 10
    blk: 256
    block_width: 512
    worksize: 8192
    offset_r: 0
    offset_c: 0

# The hosts cut their groups of 512 to the device's limit. The weights are taken to be equal.
- name: particlefilter.particle_kernel
  file: opencl/particlefilter/particle_naive.cl
  kernel: particle_kernel
  global: 400000
  args: { Nparticles: 400000 }
  buffers: { CDF: iota:0.0000025, u: iota:0.0000025 }
- name: particlefilter.likelihood_double
  file: opencl/particlefilter/particle_double.cl
  kernel: likelihood_kernel
  global: 400128
  local: 256
  args: { Nparticles: 400000, countOnes: 69, max_size: 163840, k: 5, IszY: 128, Nfr: 10, buffer: 2048 }
  buffers: { xj: random:54:74, yj: random:54:74, objxy: random:-4:5, seed: random:1:2147483647 }
- name: particlefilter.sum_double
  file: opencl/particlefilter/particle_double.cl
  kernel: sum_kernel
  global: 400128
  local: 256
  args: { Nparticles: 400000 }
- name: particlefilter.normalize_weights_double
  file: opencl/particlefilter/particle_double.cl
  kernel: normalize_weights_kernel
  global: 400128
  local: 256
  args: { Nparticles: 400000 }
- name: particlefilter.find_index_double
  file: opencl/particlefilter/particle_double.cl
  kernel: find_index_kernel
  global: 400128
  local: 256
  args: { Nparticles: 400000 }
  buffers: { CDF: iota:0.0000025, u: iota:0.0000025 }
- name: particlefilter.likelihood_single
  file: opencl/particlefilter/particle_single.cl
  kernel: likelihood_kernel
  global: 400128
  local: 256
  args: { Nparticles: 400000, countOnes: 69, max_size: 163840, k: 5, IszY: 128, Nfr: 10, buffer: 1024 }
  buffers: { xj: random:54:74, yj: random:54:74, objxy: random:-4:5, seed: random:1:2147483647 }
- name: particlefilter.sum_single
  file: opencl/particlefilter/particle_single.cl
  kernel: sum_kernel
  global: 400128
  local: 256
  args: { Nparticles: 400000 }
- name: particlefilter.normalize_weights_single
  file: opencl/particlefilter/particle_single.cl
  kernel: normalize_weights_kernel
  global: 400128
  local: 256
  args: { Nparticles: 400000 }
- name: particlefilter.find_index_single
  file: opencl/particlefilter/particle_single.cl
  kernel: find_index_kernel
  global: 400128
  local: 256
  args: { Nparticles: 400000 }
  buffers: { CDF: iota:0.0000025, u: iota:0.0000025 }

# The host takes the largest group that divides rows times columns.
- name: pathfinder.dynproc_kernel
  file: opencl/pathfinder/kernels.cl
  kernel: dynproc_kernel
  global: 10000000
  local: 250
  args: { iteration: 20, cols: 100000, rows: 100, startStep: 40, border: 20, HALO: 1, prev: 1000, result: 1000 }
  buffers: { gpuSrc: random:0:10 }

# The neighbours' indices are a row's or column's own, plus or minus one.
- name: srad.extract_kernel
  file: opencl/srad/kernel/kernel_gpu_opencl.cl
  kernel: extract_kernel
  global: 230144
  local: 256
  includes: [opencl/srad]
  args: { d_Ne: 229916 }
- name: srad.prepare_kernel
  file: opencl/srad/kernel/kernel_gpu_opencl.cl
  kernel: prepare_kernel
  global: 230144
  local: 256
  includes: [opencl/srad]
  args: { d_Ne: 229916 }
- name: srad.reduce_kernel
  file: opencl/srad/kernel/kernel_gpu_opencl.cl
  kernel: reduce_kernel
  global: 230144
  local: 256
  includes: [opencl/srad]
  args: { d_Ne: 229916, d_no: 229916, d_mul: 1, gridDim: 899 }
- name: srad.srad_kernel
  file: opencl/srad/kernel/kernel_gpu_opencl.cl
  kernel: srad_kernel
  global: 230144
  local: 256
  includes: [opencl/srad]
  args: { d_lambda: 0.5, d_Nr: 502, d_Nc: 458, d_Ne: 229916 }
  buffers: { d_iN: iota, d_iS: iota, d_jE: iota, d_jW: iota }
- name: srad.srad2_kernel
  file: opencl/srad/kernel/kernel_gpu_opencl.cl
  kernel: srad2_kernel
  global: 230144
  local: 256
  includes: [opencl/srad]
  args: { d_lambda: 0.5, d_Nr: 502, d_Nc: 458, d_Ne: 229916 }
  buffers: { d_iN: iota, d_iS: iota, d_jE: iota, d_jW: iota }
- name: srad.compress_kernel
  file: opencl/srad/kernel/kernel_gpu_opencl.cl
  kernel: compress_kernel
  global: 230144
  local: 256
  includes: [opencl/srad]
  args: { d_Ne: 229916 }

# Inferred: 15 centres are open, midway between the 10 and 20 that the run allows.
- name: streamcluster.memset_kernel
  file: opencl/streamcluster/Kernels.cl
  kernel: memset_kernel
  global: 65536
  local: 256
  args: { val: 0, number_bytes: 65536 }
- name: streamcluster.pgain_kernel
  file: opencl/streamcluster/Kernels.cl
  kernel: pgain_kernel
  global: 65536
  local: 256
  args: { coord_s: 1024, num: 65536, dim: 256, x: 32768, K: 15 }
  buffers: { center_table_d: random:0:15 }
