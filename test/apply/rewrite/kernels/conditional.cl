// The same name is local or private, and the kernel has one of two heads, by a macro.
#ifdef WIDE
__kernel void conditional(__global long *out) {
#else
__kernel void conditional(__global int *out) {
#endif
#ifdef SHARE
  __local int value;
#else
  int value;
#endif
  value = get_global_id(0);
  out[get_global_id(0)] = value;
}
