#pragma once

/// Marks a function that the CPU path and the CUDA kernels share.
#ifdef __CUDACC__
#define STOKER_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define STOKER_HOST_DEVICE inline __attribute__((always_inline))
#endif
