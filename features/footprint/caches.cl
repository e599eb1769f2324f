// launch: { global: 4194304, local: 256, args: { scratch: 16384 } }
//
// A group takes a quarter of a unit's local memory, so a unit holds 4 groups of 8 warps, and the GPU 4,096 work-items.
//
// footprintOverLastCache = 2                  16 MiB over 8 MiB
// residentFootprintOverGpuCache = 0.03125     4096 * 4 bytes over 512 KiB
// occupancy = 0.5                             32 warps of 64
__kernel void caches(__global float *data, __local float *scratch) {
  data[get_global_id(0)] *= 2.0f;
}
