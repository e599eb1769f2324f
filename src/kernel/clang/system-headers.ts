// The headers that may count as empty, by name. A pattern such as cuda_*.h would take in the user's own cuda_config.h.

/** ISO C, C++ and POSIX, and what Linux adds. */
const standard = wholeName(
  `(assert|complex|ctype|errno|fenv|float|inttypes|iso646|limits|locale|math|setjmp|signal|string|tgmath|threads|time)\\.h
  (std(align|arg|atomic|bit|bool|ckdint|def|int|io|lib|noreturn)|uchar|wchar|wctype)\\.h
  c(assert|complex|ctype|errno|fenv|float|inttypes|iso646|limits|locale|math|setjmp|signal|string|tgmath|time|uchar|wchar|wctype)
  cstd(align|arg|bool|def|int|io|lib)
  algorithm any array atomic barrier bit bitset charconv chrono codecvt compare complex concepts condition_variable
  coroutine deque exception execution expected filesystem format forward_list fstream functional future initializer_list
  iomanip ios iosfwd iostream istream iterator latch limits list locale map mdspan memory memory_resource mutex new
  numbers numeric optional ostream print queue random ranges ratio regex scoped_allocator semaphore set shared_mutex
  source_location span sstream stack stdexcept stdfloat stop_token streambuf string string_view strstream syncstream
  system_error thread tuple type_traits typeindex typeinfo unordered_map unordered_set utility valarray variant vector version
  (aio|dirent|dlfcn|fcntl|fnmatch|glob|grp|iconv|libgen|netdb|poll|pthread|pwd|regex|sched|semaphore|spawn|strings)\\.h
  (syslog|termios|unistd|utime|alloca|byteswap|endian|err|error|execinfo|features|getopt|malloc|memory|values|omp)\\.h
  sys/(file|io|ioctl|ipc|mman|param|resource|select|sem|shm|socket|stat|statvfs|syscall|sysinfo|time|timeb|times)\\.h
  sys/(types|uio|un|utsname|wait)\\.h (linux|bits|arpa|netinet)/[\\w+]+\\.h ([xetsnpwi]?mm|x86|avx2?)intrin\\.h`,
);

const cudaToolkit = wholeName(
  `cuda(GL|EGL|Profiler|Typedefs)?\\.h cuComplex\\.h mma\\.h cooperative_groups(/\\w+)?\\.h crt/\\w+\\.h(pp)? nv/target
  cuda_(runtime(_api)?|device_runtime_api|profiler_api|(e?gl|vdpau|d3d\\d+)_interop|occupancy|stdint|texture_types)\\.h
  cuda_(fp(4|6|8|16)|bf16|(pipeline|awbarrier)(_primitives|_helpers)?)\\.h(pp)?
  (builtin|device|driver|library|surface|texture|vector)_types\\.h host_(config|defines)\\.h channel_descriptor\\.h
  (common|device(_atomic|_double)?|driver|math|vector|surface(_indirect)?|texture_(fetch|indirect))_functions\\.h
  device_launch_parameters\\.h math_constants\\.h sm_\\d+_(atomic_functions|intrinsics)\\.h
  cublas(_v2|_api|Lt|Xt)?\\.h cufft(Xt|w)?\\.h curand(_kernel|_mtgp32_host|_mtgp32dc_p_11213)?\\.h cusparse(_v2)?\\.h
  cusolver(Dn|Sp|Rf|_common)\\.h cupti\\.h npp[is]?\\.h nv(rtc|ml|jpeg|functional|ToolsExt(Cuda(Rt)?)?)\\.h nvtx3/\\w+\\.h(pp)?
  cuda/(std/\\w+|atomic|barrier|latch|pipeline|semaphore|annotated_ptr|functional|ptx|cmath|stream_ref|memory_resource)
  thrust/[\\w/]+\\.h cub/[\\w/]+\\.cuh`,
);

const hipToolkit = wholeName(
  `hip/hip_(runtime(_api)?|common|complex|cooperative_groups|ext|fp(8|16)|bf16|bfloat16|math_constants|vector_types|version)\\.h
  hip/(device_functions|math_functions|hiprtc|hip_profile)\\.h hipcub/[\\w/]+\\.hpp rocprim/[\\w/]+\\.hpp
  ((hip|roc)[a-z]+/)?(hip|roc)(blas(lt)?|fft|rand(_kernel)?|sparse|solver)\\.h`,
);

/** Host libraries, other systems, and the helpers of NVIDIA's samples, which a machine may or may not have. */
const optional = wholeName(
  `([Ww]indows|io|direct|conio|process|intrin|tchar|mpi|nccl|cudnn)\\.h sys/sysctl\\.h mach/\\w+\\.h
  (GL|GLUT|OpenGL|GLFW|CL|OpenCL)/\\w+\\.h(pp)? cutil(_inline|_math)?\\.h helper_(cuda|functions|gl|image|math|string|timer)\\.h`,
);

/** Names that projects give their own headers too. In quotes they are taken for the user's. */
const commonplace = wholeName(
  `(complex|threads|error|err|features|memory|values|io|direct|process|endian|glob|poll|regex|sched|semaphore|strings)\\.h`,
);

function wholeName(patterns: string): RegExp {
  return new RegExp(`^(?:${patterns.split(/\s+/).join("|")})$`);
}

/** Whether a header belongs to C, C++, an operating system or a GPU toolkit, rather than to the user. */
export function isSystemHeader(name: string, isAngled: boolean): boolean {
  if (!isAngled && commonplace.test(name)) return false;
  return [standard, cudaToolkit, hipToolkit, optional].some((names) => names.test(name));
}

/** Whether the compiler is sure to have a header, which is what `__has_include` asks. */
export function comesWithCompiler(name: string, isHip: boolean): boolean {
  return standard.test(name) || (isHip ? hipToolkit : cudaToolkit).test(name);
}
