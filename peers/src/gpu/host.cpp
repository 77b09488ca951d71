// The kernels of tracks.cu as host code, which a test calls once for each row.

#include "../../../soa-core/tests/stand-in/builtins.h"
#include "tracks.cu"

extern "C" void set_row(unsigned row) {
    blockDim.x = 256;
    blockIdx.x = row / blockDim.x;
    threadIdx.x = row % blockDim.x;
}
