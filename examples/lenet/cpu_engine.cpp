#include <Eigen/Core>
#include <algorithm>
#include <cstring>
#include <new>

#include "lenet/engine.hpp"
#include "lenet/formulas.hpp"

namespace lenet {
namespace {

using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<const RowMajor> as_stored(Matrix matrix) {
  return {matrix.values, matrix.rows, matrix.columns};
}

// Calls `use(in_pictures, in_patches, count)` for each line of each patch.
template <class Use>
void for_each_patch_line(Pictures shape, const Use& use) {
  const int reach = shape.side - kKernel + 1;
  const int length = kKernel * shape.channels;
  int in_patches = 0;
  for (int n = 0; n < shape.count; ++n) {
    for (int y = 0; y < reach; ++y) {
      for (int x = 0; x < reach; ++x) {
        for (int line = y; line < y + kKernel; ++line, in_patches += length) {
          use(((n * shape.side + line) * shape.side + x) * shape.channels, in_patches, length);
        }
      }
    }
  }
}

// Calls `use(pooled_index, window_start)` for each pooled element.
template <class Use>
void for_each_window(Pictures shape, const Use& use) {
  for (int pixel = 0; pixel < shape.size() / 4; pixel += shape.channels) {
    const int start = window_start(shape, pixel);
    for (int channel = 0; channel < shape.channels; ++channel) {
      use(pixel + channel, start + channel);
    }
  }
}

class CpuEngine final : public Engine {
 public:
  stoker::StreamView stream() const override { return {}; }

  // Eigen's sums depend on alignment in their last bit, so it is always the same.
  Buffer allocate(std::size_t count) override {
    constexpr std::align_val_t kAlignment{64};
    return {new (kAlignment) float[count],
            [=](float* values) { operator delete[](values, kAlignment); }};
  }

  void upload(float* to, const float* from, std::size_t count) override {
    std::copy_n(from, count, to);
  }

  void download(float* to, const float* from, std::size_t count) override {
    std::copy_n(from, count, to);
  }

  void multiply(Matrix left, Matrix right, float* product) override {
    const auto assign = [&](const auto& a, const auto& b) {
      Eigen::Map<RowMajor>(product, a.rows(), b.cols()).noalias() = a * b;
    };
    const auto times_right = [&](const auto& a) {
      right.transposed ? assign(a, as_stored(right).transpose()) : assign(a, as_stored(right));
    };
    left.transposed ? times_right(as_stored(left).transpose()) : times_right(as_stored(left));
  }

  void add_to_rows(const float* row, float* matrix, int rows, int columns) override {
    for (int r = 0; r < rows; ++r, matrix += columns) {
      for (int c = 0; c < columns; ++c) matrix[c] += row[c];
    }
  }

  void sum_rows(Matrix matrix, float* sum) override {
    std::fill_n(sum, matrix.columns, 0.0F);
    for (int r = 0; r < matrix.rows; ++r, matrix.values += matrix.columns) {
      for (int c = 0; c < matrix.columns; ++c) sum[c] += matrix.values[c];
    }
  }

  void unfold(const float* pictures, Pictures shape, float* patches) override {
    for_each_patch_line(shape, [&](int from, int to, int count) {
      for (int i = 0; i < count; i += kKernel) {
        std::memcpy(patches + to + i, pictures + from + i, kKernel * sizeof(float));
      }
    });
  }

  void fold(const float* patches, Pictures shape, float* pictures) override {
    std::fill_n(pictures, shape.size(), 0.0F);
    for_each_patch_line(shape, [&](int to, int from, int count) {
      for (int i = 0; i < count; ++i) pictures[to + i] += patches[from + i];
    });
  }

  void pool(const float* pictures, Pictures shape, float* pooled) override {
    for_each_window(shape,
                    [&](int i, int start) { pooled[i] = window_maximum(pictures + start, shape); });
  }

  void unpool(const float* pictures, Pictures shape, const float* pooled_gradient,
              float* gradient) override {
    for_each_window(shape, [&](int i, int start) {
      unpool_window(pictures + start, shape, pooled_gradient[i], gradient + start);
    });
  }

  void keep_where_positive(const float* gate, float* values, int count) override {
    for (int i = 0; i < count; ++i) values[i] = gate[i] > 0 ? values[i] : 0;
  }

  void softmax_loss(const float* scores, const std::int64_t* labels, int rows, float weight,
                    float* gradient, float* results) override {
    for (std::ptrdiff_t r = 0; r < rows; ++r) {
      softmax_row(scores + r * kClasses, labels[r], weight, gradient + r * kClasses,
                  results + 2 * r);
    }
  }

  void descend(Descent step, const float* gradient, float* velocity, float* weights,
               int count) override {
    for (int i = 0; i < count; ++i) descend_one(step, gradient[i], velocity[i], weights[i]);
  }
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine() { return std::make_unique<CpuEngine>(); }

}  // namespace lenet
