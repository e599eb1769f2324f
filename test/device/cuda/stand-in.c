// A stand-in for libcuda. It checks how it is called, writes each launch to the file that STAND_IN_LOG names, and runs
// the kernels of kernels.cu as C. A launch takes 5 µs on its clock. With the toolkit's header, the C compiler checks
// every name and signature here against the real one.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <elf.h>

#if __has_include(<cuda.h>)
#include <cuda.h>
#undef cuEventElapsedTime
#else
typedef int CUresult, CUdevice, CUdevice_attribute, CUfunction_attribute, CUjit_option;
typedef unsigned long long CUdeviceptr;
typedef void *CUcontext, *CUstream, *CUevent, *CUmodule, *CUfunction;
#endif

#define EXPECT(condition) do { if (!(condition)) { note("broken: %s", #condition); return 999; } } while (0)
#define note(...) do { FILE *log = fopen(getenv("STAND_IN_LOG"), "a"); fprintf(log, __VA_ARGS__); fputc('\n', log); fclose(log); } while (0)

typedef struct { char *image, symbol[256]; size_t bytes; int most_dynamic; float variable[64]; } Module;
static int has_context, sticky;
static double now;
static volatile uint32_t *gate;

CUresult cuInit(unsigned flags) { note("init"); return getenv("STAND_IN_NO_GPU") ? 100 : flags; }
CUresult cuDriverGetVersion(int *version) { *version = 13000; return 0; }
CUresult cuDeviceGetCount(int *count) { *count = 1; return 0; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { *device = 7 + ordinal; return 0; }
CUresult cuDeviceGetName(char *name, int length, CUdevice device) { EXPECT(device == 7); strncpy(name, "Stand-in H100", length); return 0; }
CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) { EXPECT(device == 7); *bytes = 256 << 20; return 0; }
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    static const int values[] = {[1] = 1024, [8] = 49152, [10] = 32, [13] = 1980000, [16] = 132, [38] = 1 << 20, [75] = 9, [76] = 0};
    EXPECT(device == 7 && attribute <= 76);
    *value = values[attribute];
    return 0;
}
CUresult cuGetErrorString(CUresult status, const char **text)
{
    *text = status == 700 ? "an illegal memory access was encountered" : status == 100 ? "no CUDA-capable device is detected" : "invalid argument";
    return 0;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { EXPECT(device == 7); *context = (CUcontext)&has_context; return 0; }
CUresult cuCtxSetCurrent(CUcontext context) { has_context = context == (CUcontext)&has_context; return 0; }
CUresult cuStreamCreate(CUstream *stream, unsigned flags) { EXPECT(has_context && flags <= 1); *stream = (CUstream)&now; return 0; }
CUresult cuStreamSynchronize(CUstream stream) { EXPECT(stream == (CUstream)&now && (!gate || *gate)); gate = NULL; return sticky; }
CUresult cuEventCreate(CUevent *event, unsigned flags) { EXPECT(flags == 0); *event = malloc(sizeof now); return 0; }
CUresult cuEventRecord(CUevent event, CUstream stream) { EXPECT(stream == (CUstream)&now); *(double *)event = now; return sticky; }
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) { *milliseconds = 1e3 * (*(double *)end - *(double *)start); return 0; }

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) { EXPECT(has_context && bytes > 0); *address = (CUdeviceptr)calloc(1, bytes); return 0; }
CUresult cuMemFree_v2(CUdeviceptr address) { free((void *)address); return 0; }
CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags) { EXPECT(bytes > 0 && flags <= 2); *address = malloc(bytes); return 0; }
CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *host, unsigned flags) { *address = (CUdeviceptr)host; return flags; }
CUresult cuMemFreeHost(void *address) { free(address); return 0; }
static CUresult copy(void *to, const void *from, size_t bytes, CUstream stream)
{
    EXPECT(stream == (CUstream)&now);
    memcpy(to, from, bytes);
    now += 1e-6 + bytes / 50e9;
    return sticky;
}
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) { note("upload %zu", bytes); return copy((void *)to, from, bytes, stream); }
CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream) { return copy(to, (void *)from, bytes, stream); }
CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) { return copy((void *)to, (void *)from, bytes, stream); }

CUresult cuModuleLoadDataEx(CUmodule *loaded, const void *image, unsigned count, CUjit_option *options, void **values)
{
    const Elf64_Ehdr *elf = image;
    int is_elf = memcmp(image, ELFMAG, SELFMAG) == 0;
    EXPECT(has_context && (uintptr_t)image % 8 == 0 && count == 2 && options[0] == 5 && options[1] == 6);
    if (!is_elf && !strstr(image, ".version")) return snprintf(values[0], (size_t)values[1], "line 1: Missing .version"), 218;
    Module *module = calloc(1, sizeof *module);
    module->bytes = is_elf ? elf->e_shoff : strlen(image) + 1;
    module->image = memcpy(malloc(module->bytes), image, module->bytes);
    module->most_dynamic = 48 << 10;
    *loaded = (CUmodule)module;
    return 0;
}
CUresult cuModuleUnload(CUmodule module) { free(((Module *)module)->image); free(module); return 0; }
static int has_symbol(const Module *module, const char *name)
{
    char whole[300];
    int is_elf = module->image[0] == ELFMAG0, length = sprintf(whole, is_elf ? "%c%s" : "%c%s(", is_elf ? 0 : ' ', name);
    return memmem(module->image, module->bytes, whole, length + is_elf) != NULL;
}
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    if (!has_symbol((Module *)module, name)) return 500;
    strcpy(((Module *)module)->symbol, name);
    *function = (CUfunction)module;
    return 0;
}
CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name)
{
    if (!has_symbol((Module *)module, name)) return 500;
    *address = (CUdeviceptr)((Module *)module)->variable;
    *bytes = sizeof ((Module *)module)->variable;
    return 0;
}
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    const int values[] = {[0] = 512, [1] = 64, [3] = 24, [4] = 40, [8] = ((Module *)function)->most_dynamic};
    *value = values[attribute];
    return 0;
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    EXPECT(attribute == 8);
    if (value > 227 << 10) return 1;
    ((Module *)function)->most_dynamic = value;
    return 0;
}

typedef struct { char tag; const float *data; int n; } View;

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                        unsigned shared, CUstream stream, void **args, void **extra)
{
    Module *module = (Module *)function;
    EXPECT(stream == (CUstream)&now && !extra);
    if (bx * by * bz > 512) return 701;
    if (shared > (unsigned)module->most_dynamic) return 1;
    if (strcmp(module->symbol, "gate") == 0) {
        gate = *(uint32_t **)args[0];
        EXPECT(*gate == 0);
        return 0;
    }
    now += 5e-6;
    if (gate) return sticky;
    if (strstr(module->symbol, "scale")) {
        View view = *(View *)args[0];
        float *out = *(float **)args[1], factor = *(double *)args[2];
        int is_rewritten = strstr(module->symbol, "scale_") != NULL;
        unsigned first = is_rewritten ? *(unsigned *)args[3] : 0, end = is_rewritten ? *(unsigned *)args[4] : gx;
        if (factor == -1) abort();
        if (factor == -2) sticky = 700;
        for (unsigned at = first * bx; at < end * bx && at < (unsigned)view.n; at++) out[at] = view.data[at] * factor + module->variable[at % 4];
        note("%s %ux%ux%u %ux%ux%u shared=%u tag=%d n=%d out[5]=%g", module->symbol, gx, gy, gz, bx, by, bz, shared, view.tag, view.n, out[5]);
    }
    return 0;
}
