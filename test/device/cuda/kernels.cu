#ifdef WITH_HOST_CODE
#include <vector>
int main() { return std::vector<int>(3).size(); }
#endif
#include "view.h"

namespace tiles {
static __constant__ float bias[4];

template <typename T, int Period> static __global__ void scale(View view, T *out, double factor)
{
    extern __shared__ float staged[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    staged[threadIdx.x] = i < view.n ? view.data[i] : 0;
    if (i < view.n) out[i] = staged[threadIdx.x] * (T)factor + bias[i % Period];
}
} // namespace tiles
