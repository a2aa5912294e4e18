#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <stoker/device.hpp>

namespace lenet {

/// Floats in an engine's memory.
using Buffer = std::unique_ptr<float[], std::function<void(float*)>>;

/// A packed row-major matrix in an engine's memory, used as it is or transposed.
struct Matrix {
  const float* values;
  int rows;
  int columns;
  bool transposed = false;

  [[nodiscard]] Matrix t() const { return {values, rows, columns, !transposed}; }
};

/// A batch of square pictures with the channels of each pixel side by side. In this layout a
/// convolution is a dense layer over patches, and its output feeds the next layer as it is.
struct Pictures {
  int count;
  int side;
  int channels;

  [[nodiscard]] constexpr int size() const { return count * side * side * channels; }
};

inline constexpr int kKernel = 5;
inline constexpr int kClasses = 10;

/// One step of stochastic gradient descent: v = momentum v + rate (g + decay w); w -= v.
struct Descent {
  float rate = 0;
  float momentum = 0;
  float decay = 0;
};

/// LeNet's arithmetic on one device. Work may be queued; `download` waits for it.
class Engine {
 public:
  virtual ~Engine() = default;

  /// The stream on which batches must be ready.
  [[nodiscard]] virtual stoker::StreamView stream() const = 0;

  [[nodiscard]] virtual Buffer allocate(std::size_t count) = 0;
  virtual void upload(float* to, const float* from, std::size_t count) = 0;
  virtual void download(float* to, const float* from, std::size_t count) = 0;

  virtual void multiply(Matrix left, Matrix right, float* product) = 0;
  virtual void add_to_rows(const float* row, float* matrix, int rows, int columns) = 0;
  virtual void sum_rows(Matrix matrix, float* sum) = 0;

  /// Writes every kKernel x kKernel patch as one row; `fold` adds such rows back up.
  virtual void unfold(const float* pictures, Pictures shape, float* patches) = 0;
  virtual void fold(const float* patches, Pictures shape, float* pictures) = 0;

  /// 2x2 maximum with stride 2. `unpool` gives each gradient to the first pixel that won.
  virtual void pool(const float* pictures, Pictures shape, float* pooled) = 0;
  virtual void unpool(const float* pictures, Pictures shape, const float* pooled_gradient,
                      float* gradient) = 0;

  /// Zeroes `values` wherever `gate` is not positive: ReLU, and its gradient.
  virtual void keep_where_positive(const float* gate, float* values, int count) = 0;

  /// For each row of scores, writes `weight` times the gradient of its loss, and to `results` the
  /// loss and whether the best score is the label's.
  virtual void softmax_loss(const float* scores, const std::int64_t* labels, int rows, float weight,
                            float* gradient, float* results) = 0;

  virtual void descend(Descent step, const float* gradient, float* velocity, float* weights,
                       int count) = 0;

  /// Captures what `step` queues as a graph, and returns a function that launches it. A graph's
  /// arguments are fixed, so launch n has its rates of descent multiplied by `rate_factors[n]`, or
  /// by the last.
  [[nodiscard]] virtual std::function<void()> capture(const std::function<void()>& /*step*/,
                                                      std::span<const float> /*rate_factors*/) {
    throw std::invalid_argument("only a GPU has graphs");
  }
};

/// With Eigen on the CPU, and with cuBLAS and small kernels on a GPU. `most_rows` is the most
/// that `sum_rows` will get.
std::unique_ptr<Engine> make_engine(stoker::Device device, int most_rows);
std::unique_ptr<Engine> make_cpu_engine();

}  // namespace lenet
