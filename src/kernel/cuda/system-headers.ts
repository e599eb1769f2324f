const patterns = [
  /^(?:assert|complex|ctype|errno|f(?:env|loat)|inttypes|limits|locale|math|setjmp|signal|std\w+|strings?|time|wchar)\.h$/,
  /^(?:unistd|fcntl|getopt|pthread|dirent|dlfcn|libgen|malloc|memory|endian|values|omp|mpi|windows|io|\w+intrin)\.h$/i,
  /^(?:cu(?:da|blas|fft|rand|sparse|solver|dnn|Complex)|nv|hip|roc)\w*\.h$/,
  /^(?:(?:device|vector|texture|driver|builtin|math|host|sm)_\w+|cooperative_groups)\.h$/,
  /^(?:sys|linux|bits|hip|cuda|thrust|cub|cooperative_groups|GL|GLUT|OpenGL|CL)\//,
  /^\w+$/,
];

/** Whether a header belongs to C, C++, the operating system or a GPU toolkit, rather than to the user. */
export function isSystemHeader(name: string): boolean {
  return patterns.some((pattern) => pattern.test(name));
}
