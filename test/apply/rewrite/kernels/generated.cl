// Kernels that only the preprocessor can see.
#include "generated.h"

DEFINE_MIRROR(int)
DEFINE_MIRROR(float)
