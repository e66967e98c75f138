extern "C" __global__ __aicore__ void fill(__gm__ int* out) { out[16] = VALUE; }
