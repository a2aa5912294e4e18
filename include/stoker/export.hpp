#pragma once

#if __cplusplus <= 201703L
#error "Stoker needs C++20. Compile with -std=c++20, under nvcc too."
#endif

/// Marks what the shared library exports. Everything else in it is hidden.
#define STOKER_API __attribute__((visibility("default")))
