# The CUDA kernels of PolyBench/GPU (sgrauerg/polybenchGpu, commit 5584aaa) at STANDARD_DATASET.

- name: 2dconv.convolution2D_kernel
  file: CUDA/2DCONV/2DConvolution.cu
  kernel: convolution2D_kernel
  global: [4096, 4096]
  local: [32, 8]
  args: { ni: 4096, nj: 4096 }

- name: 2mm.mm2_kernel1
  file: CUDA/2MM/2mm.cu
  kernel: mm2_kernel1
  global: [1024, 1024]
  local: [32, 8]
  args: { ni: 1024, nj: 1024, nk: 1024, nl: 1024, alpha: 32412, beta: 2123 }
- name: 2mm.mm2_kernel2
  file: CUDA/2MM/2mm.cu
  kernel: mm2_kernel2
  global: [1024, 1024]
  local: [32, 8]
  args: { ni: 1024, nj: 1024, nk: 1024, nl: 1024, alpha: 32412, beta: 2123 }

- name: 3dconv.convolution3D_kernel
  file: CUDA/3DCONV/3DConvolution.cu
  kernel: convolution3D_kernel
  global: [256, 256]
  local: [32, 8]
  args: { ni: 256, nj: 256, nk: 256, i: 128 }

- name: 3mm.mm3_kernel1
  file: CUDA/3MM/3mm.cu
  kernel: mm3_kernel1
  global: [512, 512]
  local: [32, 8]
  args: { ni: 512, nj: 512, nk: 512, nl: 512, nm: 512 }
- name: 3mm.mm3_kernel2
  file: CUDA/3MM/3mm.cu
  kernel: mm3_kernel2
  global: [512, 512]
  local: [32, 8]
  args: { ni: 512, nj: 512, nk: 512, nl: 512, nm: 512 }
- name: 3mm.mm3_kernel3
  file: CUDA/3MM/3mm.cu
  kernel: mm3_kernel3
  global: [512, 512]
  local: [32, 8]
  args: { ni: 512, nj: 512, nk: 512, nl: 512, nm: 512 }

- name: adi.adi_kernel1
  file: CUDA/ADI/adi.cu
  kernel: adi_kernel1
  global: 1024
  local: 256
  args: { n: 1024 }
- name: adi.adi_kernel2
  file: CUDA/ADI/adi.cu
  kernel: adi_kernel2
  global: 1024
  local: 256
  args: { n: 1024 }
- name: adi.adi_kernel3
  file: CUDA/ADI/adi.cu
  kernel: adi_kernel3
  global: 1024
  local: 256
  args: { n: 1024 }
- name: adi.adi_kernel4
  file: CUDA/ADI/adi.cu
  kernel: adi_kernel4
  global: 1024
  local: 256
  args: { n: 1024, i1: 512 }
- name: adi.adi_kernel5
  file: CUDA/ADI/adi.cu
  kernel: adi_kernel5
  global: 1024
  local: 256
  args: { n: 1024 }
- name: adi.adi_kernel6
  file: CUDA/ADI/adi.cu
  kernel: adi_kernel6
  global: 1024
  local: 256
  args: { n: 1024, i1: 512 }

# The host gives these one-dimensional kernels blocks of 32 by 8, so eight threads do each row.
- name: atax.atax_kernel1
  file: CUDA/ATAX/atax.cu
  kernel: atax_kernel1
  global: [4096, 8]
  local: [32, 8]
  args: { nx: 4096, ny: 4096 }
- name: atax.atax_kernel2
  file: CUDA/ATAX/atax.cu
  kernel: atax_kernel2
  global: [4096, 8]
  local: [32, 8]
  args: { nx: 4096, ny: 4096 }

- name: bicg.bicg_kernel1
  file: CUDA/BICG/bicg.cu
  kernel: bicg_kernel1
  global: 4096
  local: 256
  args: { nx: 4096, ny: 4096 }
- name: bicg.bicg_kernel2
  file: CUDA/BICG/bicg.cu
  kernel: bicg_kernel2
  global: 4096
  local: 256
  args: { nx: 4096, ny: 4096 }

- name: corr.mean_kernel
  file: CUDA/CORR/correlation.cu
  kernel: mean_kernel
  global: 2048
  local: 256
  args: { m: 2048, n: 2048 }
- name: corr.std_kernel
  file: CUDA/CORR/correlation.cu
  kernel: std_kernel
  global: 2048
  local: 256
  args: { m: 2048, n: 2048 }
- name: corr.reduce_kernel
  file: CUDA/CORR/correlation.cu
  kernel: reduce_kernel
  global: [2048, 2048]
  local: [32, 8]
  args: { m: 2048, n: 2048 }
- name: corr.corr_kernel
  file: CUDA/CORR/correlation.cu
  kernel: corr_kernel
  global: 2048
  local: 256
  args: { m: 2048, n: 2048 }

# The host divides the rows of reduce_kernel by the block's width, so its grid covers a quarter of them.
- name: covar.mean_kernel
  file: CUDA/COVAR/covariance.cu
  kernel: mean_kernel
  global: 2048
  local: 256
  args: { m: 2048, n: 2048 }
- name: covar.reduce_kernel
  file: CUDA/COVAR/covariance.cu
  kernel: reduce_kernel
  global: [2048, 512]
  local: [32, 8]
  args: { m: 2048, n: 2048 }
- name: covar.covar_kernel
  file: CUDA/COVAR/covariance.cu
  kernel: covar_kernel
  global: 2048
  local: 256
  args: { m: 2048, n: 2048 }

- name: doitgen.doitgen_kernel1
  file: CUDA/DOITGEN/doitgen.cu
  kernel: doitgen_kernel1
  global: [128, 128]
  local: [32, 8]
  args: { r: 64 }
- name: doitgen.doitgen_kernel2
  file: CUDA/DOITGEN/doitgen.cu
  kernel: doitgen_kernel2
  global: [128, 128]
  local: [32, 8]
  args: { r: 64 }

- name: fdtd-2d.fdtd_step1_kernel
  file: CUDA/FDTD-2D/fdtd2d.cu
  kernel: fdtd_step1_kernel
  global: [2048, 2048]
  local: [32, 8]
  args: { nx: 2048, ny: 2048, t: 250 }
- name: fdtd-2d.fdtd_step2_kernel
  file: CUDA/FDTD-2D/fdtd2d.cu
  kernel: fdtd_step2_kernel
  global: [2048, 2048]
  local: [32, 8]
  args: { nx: 2048, ny: 2048, t: 250 }
- name: fdtd-2d.fdtd_step3_kernel
  file: CUDA/FDTD-2D/fdtd2d.cu
  kernel: fdtd_step3_kernel
  global: [2048, 2048]
  local: [32, 8]
  args: { nx: 2048, ny: 2048, t: 250 }

- name: gemm.gemm_kernel
  file: CUDA/GEMM/gemm.cu
  kernel: gemm_kernel
  global: [512, 512]
  local: [32, 8]
  args: { ni: 512, nj: 512, nk: 512, alpha: 32412, beta: 2123 }

- name: gemver.gemver_kernel1
  file: CUDA/GEMVER/gemver.cu
  kernel: gemver_kernel1
  global: [4096, 4096]
  local: [32, 8]
  args: { n: 4096, alpha: 43532, beta: 12313 }
- name: gemver.gemver_kernel2
  file: CUDA/GEMVER/gemver.cu
  kernel: gemver_kernel2
  global: 4096
  local: 256
  args: { n: 4096, alpha: 43532, beta: 12313 }
- name: gemver.gemver_kernel3
  file: CUDA/GEMVER/gemver.cu
  kernel: gemver_kernel3
  global: 4096
  local: 256
  args: { n: 4096, alpha: 43532, beta: 12313 }

- name: gesummv.gesummv_kernel
  file: CUDA/GESUMMV/gesummv.cu
  kernel: gesummv_kernel
  global: 4096
  local: 256
  args: { n: 4096, alpha: 43532, beta: 12313 }

- name: gramschm.gramschmidt_kernel1
  file: CUDA/GRAMSCHM/gramschmidt.cu
  kernel: gramschmidt_kernel1
  global: 256
  local: 256
  args: { ni: 2048, nj: 2048, k: 1024 }
- name: gramschm.gramschmidt_kernel2
  file: CUDA/GRAMSCHM/gramschmidt.cu
  kernel: gramschmidt_kernel2
  global: 2048
  local: 256
  args: { ni: 2048, nj: 2048, k: 1024 }
- name: gramschm.gramschmidt_kernel3
  file: CUDA/GRAMSCHM/gramschmidt.cu
  kernel: gramschmidt_kernel3
  global: 2048
  local: 256
  args: { ni: 2048, nj: 2048, k: 1024 }

- name: jacobi1d.runJacobiCUDA_kernel1
  file: CUDA/JACOBI1D/jacobi1D.cu
  kernel: runJacobiCUDA_kernel1
  global: 4096
  local: 256
  args: { n: 4096 }
- name: jacobi1d.runJacobiCUDA_kernel2
  file: CUDA/JACOBI1D/jacobi1D.cu
  kernel: runJacobiCUDA_kernel2
  global: 4096
  local: 256
  args: { n: 4096 }

- name: jacobi2d.runJacobiCUDA_kernel1
  file: CUDA/JACOBI2D/jacobi2D.cu
  kernel: runJacobiCUDA_kernel1
  global: [1024, 1000]
  local: [32, 8]
  args: { n: 1000 }
- name: jacobi2d.runJacobiCUDA_kernel2
  file: CUDA/JACOBI2D/jacobi2D.cu
  kernel: runJacobiCUDA_kernel2
  global: [1024, 1000]
  local: [32, 8]
  args: { n: 1000 }

- name: lu.lu_kernel1
  file: CUDA/LU/lu.cu
  kernel: lu_kernel1
  global: 1024
  local: 256
  args: { n: 2048, k: 1024 }
- name: lu.lu_kernel2
  file: CUDA/LU/lu.cu
  kernel: lu_kernel2
  global: [1024, 1024]
  local: [32, 8]
  args: { n: 2048, k: 1024 }

# As in atax, eight threads do each row.
- name: mvt.mvt_kernel1
  file: CUDA/MVT/mvt.cu
  kernel: mvt_kernel1
  global: [4096, 8]
  local: [32, 8]
  args: { n: 4096 }
- name: mvt.mvt_kernel2
  file: CUDA/MVT/mvt.cu
  kernel: mvt_kernel2
  global: [4096, 8]
  local: [32, 8]
  args: { n: 4096 }

- name: syr2k.syr2k_kernel
  file: CUDA/SYR2K/syr2k.cu
  kernel: syr2k_kernel
  global: [1024, 1024]
  local: [32, 8]
  args: { ni: 1024, nj: 1024, alpha: 32412, beta: 2123 }

- name: syrk.syrk_kernel
  file: CUDA/SYRK/syrk.cu
  kernel: syrk_kernel
  global: [1024, 1024]
  local: [32, 8]
  args: { ni: 1024, nj: 1024, alpha: 32412, beta: 2123 }
