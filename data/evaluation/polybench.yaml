# The OpenCL kernels of PolyBench/GPU (sgrauerg/polybenchGpu, commit 5584aaa) at STANDARD_DATASET.

- name: 2dconv.Convolution2D_kernel
  file: OpenCL/2DCONV/2DConvolution.cl
  kernel: Convolution2D_kernel
  global: [2048, 2048]
  local: [32, 8]
  args: { ni: 2048, nj: 2048 }

- name: 2mm.mm2_kernel1
  file: OpenCL/2MM/2mm.cl
  kernel: mm2_kernel1
  global: [2048, 2048]
  local: [32, 8]
  args: { ni: 2048, nj: 2048, nk: 2048, nl: 2048, alpha: 32412, beta: 2123 }
- name: 2mm.mm2_kernel2
  file: OpenCL/2MM/2mm.cl
  kernel: mm2_kernel2
  global: [2048, 2048]
  local: [32, 8]
  args: { ni: 2048, nj: 2048, nk: 2048, nl: 2048, alpha: 32412, beta: 2123 }

- name: 3dconv.Convolution3D_kernel
  file: OpenCL/3DCONV/3DConvolution.cl
  kernel: Convolution3D_kernel
  global: [256, 256]
  local: [32, 8]
  args: { ni: 256, nj: 256, nk: 256, i: 128 }

- name: 3mm.mm3_kernel1
  file: OpenCL/3MM/3mm.cl
  kernel: mm3_kernel1
  global: [512, 512]
  local: [32, 8]
  args: { ni: 512, nj: 512, nk: 512 }
- name: 3mm.mm3_kernel2
  file: OpenCL/3MM/3mm.cl
  kernel: mm3_kernel2
  global: [512, 512]
  local: [32, 8]
  args: { nj: 512, nl: 512, nm: 512 }
- name: 3mm.mm3_kernel3
  file: OpenCL/3MM/3mm.cl
  kernel: mm3_kernel3
  global: [512, 512]
  local: [32, 8]
  args: { ni: 512, nl: 512, nj: 512 }

- name: adi.adi_kernel1
  file: OpenCL/ADI/adi.cl
  kernel: adi_kernel1
  global: 1024
  local: 256
- name: adi.adi_kernel2
  file: OpenCL/ADI/adi.cl
  kernel: adi_kernel2
  global: 1024
  local: 256
- name: adi.adi_kernel3
  file: OpenCL/ADI/adi.cl
  kernel: adi_kernel3
  global: 1024
  local: 256
- name: adi.adi_kernel4
  file: OpenCL/ADI/adi.cl
  kernel: adi_kernel4
  global: 1024
  local: 256
  args: { i1: 512 }
- name: adi.adi_kernel5
  file: OpenCL/ADI/adi.cl
  kernel: adi_kernel5
  global: 1024
  local: 256
- name: adi.adi_kernel6
  file: OpenCL/ADI/adi.cl
  kernel: adi_kernel6
  global: 1024
  local: 256
  args: { i1: 512 }

- name: atax.atax_kernel1
  file: OpenCL/ATAX/atax.cl
  kernel: atax_kernel1
  global: 4096
  local: 32
  args: { nx: 4096, ny: 4096 }
- name: atax.atax_kernel2
  file: OpenCL/ATAX/atax.cl
  kernel: atax_kernel2
  global: 4096
  local: 32
  args: { nx: 4096, ny: 4096 }

- name: bicg.bicgKernel1
  file: OpenCL/BICG/bicg.cl
  kernel: bicgKernel1
  global: 4096
  local: 256
  args: { nx: 4096, ny: 4096 }
- name: bicg.bicgKernel2
  file: OpenCL/BICG/bicg.cl
  kernel: bicgKernel2
  global: 4096
  local: 256
  args: { nx: 4096, ny: 4096 }

- name: corr.mean_kernel
  file: OpenCL/CORR/correlation.cl
  kernel: mean_kernel
  global: 2048
  local: 256
  args: { float_n: 3214212.01, m: 2048, n: 2048 }
- name: corr.std_kernel
  file: OpenCL/CORR/correlation.cl
  kernel: std_kernel
  global: 2048
  local: 256
  args: { float_n: 3214212.01, eps: 0.005, m: 2048, n: 2048 }
- name: corr.reduce_kernel
  file: OpenCL/CORR/correlation.cl
  kernel: reduce_kernel
  global: [2048, 2048]
  local: [32, 8]
  args: { float_n: 3214212.01, m: 2048, n: 2048 }
- name: corr.corr_kernel
  file: OpenCL/CORR/correlation.cl
  kernel: corr_kernel
  global: 2048
  local: 256
  args: { m: 2048, n: 2048 }

- name: covar.mean_kernel
  file: OpenCL/COVAR/covariance.cl
  kernel: mean_kernel
  global: 2048
  local: 256
  args: { float_n: 3214212.01, m: 2048, n: 2048 }
- name: covar.reduce_kernel
  file: OpenCL/COVAR/covariance.cl
  kernel: reduce_kernel
  global: [2048, 2048]
  local: [32, 8]
  args: { m: 2048, n: 2048 }
- name: covar.covar_kernel
  file: OpenCL/COVAR/covariance.cl
  kernel: covar_kernel
  global: 2048
  local: 256
  args: { m: 2048, n: 2048 }

- name: fdtd-2d.fdtd_kernel1
  file: OpenCL/FDTD-2D/fdtd2d.cl
  kernel: fdtd_kernel1
  global: [2048, 2048]
  local: [32, 8]
  args: { t: 250, nx: 2048, ny: 2048 }
- name: fdtd-2d.fdtd_kernel2
  file: OpenCL/FDTD-2D/fdtd2d.cl
  kernel: fdtd_kernel2
  global: [2048, 2048]
  local: [32, 8]
  args: { nx: 2048, ny: 2048 }
- name: fdtd-2d.fdtd_kernel3
  file: OpenCL/FDTD-2D/fdtd2d.cl
  kernel: fdtd_kernel3
  global: [2048, 2048]
  local: [32, 8]
  args: { nx: 2048, ny: 2048 }

- name: gemm.gemm
  file: OpenCL/GEMM/gemm.cl
  kernel: gemm
  global: [512, 512]
  local: [32, 8]
  args: { alpha: 32412, beta: 2123, ni: 512, nj: 512, nk: 512 }

- name: gemver.gemver_kernel1
  file: OpenCL/GEMVER/gemver.cl
  kernel: gemver_kernel1
  global: [4096, 4096]
  local: [32, 8]
  args: { n: 4096 }
- name: gemver.gemver_kernel2
  file: OpenCL/GEMVER/gemver.cl
  kernel: gemver_kernel2
  global: 4096
  local: 256
  args: { beta: 15, n: 4096 }
- name: gemver.gemver_kernel3
  file: OpenCL/GEMVER/gemver.cl
  kernel: gemver_kernel3
  global: 4096
  local: 256
  args: { alpha: 23, n: 4096 }

- name: gesummv.gesummv_kernel
  file: OpenCL/GESUMMV/gesummv.cl
  kernel: gesummv_kernel
  global: 4096
  local: 256
  args: { alpha: 43532, beta: 12313, n: 4096 }

- name: gramschm.gramschmidt_kernel1
  file: OpenCL/GRAMSCHM/gramschmidt.cl
  kernel: gramschmidt_kernel1
  global: 256
  local: 256
  args: { k: 1024, m: 2048, n: 2048 }
- name: gramschm.gramschmidt_kernel2
  file: OpenCL/GRAMSCHM/gramschmidt.cl
  kernel: gramschmidt_kernel2
  global: 2048
  local: 256
  args: { k: 1024, m: 2048, n: 2048 }
- name: gramschm.gramschmidt_kernel3
  file: OpenCL/GRAMSCHM/gramschmidt.cl
  kernel: gramschmidt_kernel3
  global: 1024
  local: 256
  args: { k: 1024, m: 2048, n: 2048 }

- name: jacobi1d.runJacobi1D_kernel1
  file: OpenCL/JACOBI1D/jacobi1D.cl
  kernel: runJacobi1D_kernel1
  global: 4096
  local: 256
  args: { n: 4096 }
- name: jacobi1d.runJacobi1D_kernel2
  file: OpenCL/JACOBI1D/jacobi1D.cl
  kernel: runJacobi1D_kernel2
  global: 4096
  local: 256
  args: { n: 4096 }

- name: jacobi2d.runJacobi2D_kernel1
  file: OpenCL/JACOBI2D/jacobi2D.cl
  kernel: runJacobi2D_kernel1
  global: [4096, 4096]
  local: [32, 8]
  args: { n: 4096 }
- name: jacobi2d.runJacobi2D_kernel2
  file: OpenCL/JACOBI2D/jacobi2D.cl
  kernel: runJacobi2D_kernel2
  global: [4096, 4096]
  local: [32, 8]
  args: { n: 4096 }

- name: lu.lu_kernel1
  file: OpenCL/LU/lu.cl
  kernel: lu_kernel1
  global: 1024
  local: 256
  args: { k: 1024, n: 2048 }
- name: lu.lu_kernel2
  file: OpenCL/LU/lu.cl
  kernel: lu_kernel2
  global: [1024, 1024]
  local: [32, 8]
  args: { k: 1024, n: 2048 }

- name: mvt.mvt_kernel1
  file: OpenCL/MVT/mvt.cl
  kernel: mvt_kernel1
  global: 4096
  local: 32
  args: { n: 4096 }
- name: mvt.mvt_kernel2
  file: OpenCL/MVT/mvt.cl
  kernel: mvt_kernel2
  global: 4096
  local: 32
  args: { n: 4096 }

- name: syr2k.syr2k_kernel
  file: OpenCL/SYR2K/syr2k.cl
  kernel: syr2k_kernel
  global: [1024, 1024]
  local: [32, 8]
  args: { alpha: 32412, beta: 2123, ni: 1024, nj: 1024 }

- name: syrk.syrk_kernel
  file: OpenCL/SYRK/syrk.cl
  kernel: syrk_kernel
  global: [1024, 1024]
  local: [32, 8]
  args: { alpha: 32412, beta: 2123, ni: 1024, nj: 1024 }
