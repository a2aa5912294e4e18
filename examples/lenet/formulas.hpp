#pragma once

#include <cmath>

#include "lenet/engine.hpp"

#ifdef __CUDACC__
#define LENET_SHARED __host__ __device__ inline
#else
#define LENET_SHARED inline
#endif

// What both engines do for one element or one row.
namespace lenet {

/// Where the 2x2 window of pooled element `index` starts in the pictures.
LENET_SHARED int window_start(Pictures shape, int index) {
  const int half = shape.side / 2;
  const int pixel = index / shape.channels;
  return (pixel / half * 2 * shape.side + pixel % half * 2) * shape.channels +
         index % shape.channels;
}

LENET_SHARED int window_offset(Pictures shape, int corner) {
  return (corner / 2 * shape.side + corner % 2) * shape.channels;
}

LENET_SHARED float window_maximum(const float* window, Pictures shape) {
  float best = window[0];
  for (int corner = 1; corner < 4; ++corner) {
    const float value = window[window_offset(shape, corner)];
    best = value > best ? value : best;
  }
  return best;
}

LENET_SHARED void unpool_window(const float* window, Pictures shape, float gradient, float* out) {
  const float best = window_maximum(window, shape);
  for (int corner = 0; corner < 4; ++corner) {
    const int offset = window_offset(shape, corner);
    const float share = window[offset] == best ? gradient : 0;
    out[offset] = share;
    gradient -= share;
  }
}

/// A label that is no class gives a loss of NaN.
LENET_SHARED void softmax_row(const float* scores, std::int64_t label, float weight,
                              float* gradient, float* result) {
  int best = 0;
  for (int i = 1; i < kClasses; ++i) best = scores[i] > scores[best] ? i : best;
  float total = 0;
  for (int i = 0; i < kClasses; ++i) total += expf(scores[i] - scores[best]);
  for (int i = 0; i < kClasses; ++i) {
    gradient[i] = weight * (expf(scores[i] - scores[best]) / total - (i == label ? 1.0F : 0.0F));
  }
  result[0] = label >= 0 && label < kClasses ? logf(total) + scores[best] - scores[label] : NAN;
  result[1] = best == label ? 1 : 0;
}

LENET_SHARED void descend_one(Descent step, float gradient, float& velocity, float& weight) {
  velocity = step.momentum * velocity + step.rate * (gradient + step.decay * weight);
  weight -= velocity;
}

}  // namespace lenet
