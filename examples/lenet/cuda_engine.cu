#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "lenet/engine.hpp"
#include "lenet/formulas.hpp"

namespace lenet {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
  }
}

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

constexpr int kThreads = 256;

template <class Work>
__global__ void for_each_kernel(int count, Work work) {
  const int i = static_cast<int>(blockIdx.x * kThreads + threadIdx.x);
  if (i < count) work(i);
}

// No kernel adds with atomics, so that a run gives the same loss every time.
class CudaEngine final : public Engine {
 public:
  CudaEngine(int device, int most_rows) {
    check(cudaSetDevice(device));
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    stream_.reset(stream);
    cublasHandle_t blas = nullptr;
    check(cublasCreate(&blas));
    blas_.reset(blas);
    check(cublasSetStream(blas, stream));
    // Nothing may be allocated during a capture, so all that a step needs is made here.
    workspace_ = allocate(kWorkspaceBytes / sizeof(float));
    check(cublasSetWorkspace(blas, workspace_.get(), kWorkspaceBytes));
    ones_ = allocate(most_rows);
    copy(ones_.get(), std::vector<float>(most_rows, 1).data(), most_rows);
  }

  stoker::StreamView stream() const override { return stream_.get(); }

  Buffer allocate(std::size_t count) override {
    float* values = nullptr;
    check(cudaMalloc(&values, count * sizeof(float)));
    return {values, [this](float* old) {
              cudaStreamSynchronize(stream_.get());
              cudaFree(old);
            }};
  }

  void upload(float* to, const float* from, std::size_t count) override { copy(to, from, count); }
  void download(float* to, const float* from, std::size_t count) override { copy(to, from, count); }

  // cuBLAS is column-major, where a row-major product is the product in reverse order.
  void multiply(Matrix left, Matrix right, float* product) override {
    const int rows = left.transposed ? left.columns : left.rows;
    const int depth = left.transposed ? left.rows : left.columns;
    const int columns = right.transposed ? right.rows : right.columns;
    check(cublasSgemm(blas_.get(), right.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                      left.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, columns, rows, depth, &kOne,
                      right.values, right.columns, left.values, left.columns, &kZero, product,
                      columns));
  }

  void add_to_rows(const float* row, float* matrix, int rows, int columns) override {
    for_each(rows * columns, [=] __device__(int i) { matrix[i] += row[i % columns]; });
  }

  void sum_rows(Matrix matrix, float* sum) override {
    check(cublasSgemv(blas_.get(), CUBLAS_OP_N, matrix.columns, matrix.rows, &kOne, matrix.values,
                      matrix.columns, ones_.get(), 1, &kZero, sum, 1));
  }

  void unfold(const float* pictures, Pictures shape, float* patches) override {
    const int reach = shape.side - kKernel + 1;
    const int length = kKernel * shape.channels;
    for_each(shape.count * reach * reach * kKernel * length, [=] __device__(int i) {
      const int patch = i / (kKernel * length);
      const int n = patch / (reach * reach);
      const int y = patch / reach % reach + i / length % kKernel;
      patches[i] = pictures[((n * shape.side + y) * shape.side + patch % reach) * shape.channels +
                            i % length];
    });
  }

  void fold(const float* patches, Pictures shape, float* pictures) override {
    const int reach = shape.side - kKernel + 1;
    for_each(shape.size(), [=] __device__(int i) {
      const int pixel = i / shape.channels;
      const int n = pixel / (shape.side * shape.side);
      const int y = pixel / shape.side % shape.side;
      const int x = pixel % shape.side;
      float sum = 0;
      for (int top = max(y - kKernel + 1, 0); top <= min(y, reach - 1); ++top) {
        for (int left = max(x - kKernel + 1, 0); left <= min(x, reach - 1); ++left) {
          const int patch = (n * reach + top) * reach + left;
          const int within = (patch * kKernel + y - top) * kKernel + x - left;
          sum += patches[within * shape.channels + i % shape.channels];
        }
      }
      pictures[i] = sum;
    });
  }

  void pool(const float* pictures, Pictures shape, float* pooled) override {
    for_each(shape.size() / 4, [=] __device__(int i) {
      pooled[i] = window_maximum(pictures + window_start(shape, i), shape);
    });
  }

  void unpool(const float* pictures, Pictures shape, const float* pooled_gradient,
              float* gradient) override {
    for_each(shape.size() / 4, [=] __device__(int i) {
      const int start = window_start(shape, i);
      unpool_window(pictures + start, shape, pooled_gradient[i], gradient + start);
    });
  }

  void keep_where_positive(const float* gate, float* values, int count) override {
    for_each(count, [=] __device__(int i) { values[i] = gate[i] > 0 ? values[i] : 0; });
  }

  void softmax_loss(const float* scores, const std::int64_t* labels, int rows, float weight,
                    float* gradient, float* results) override {
    for_each(rows, [=] __device__(int r) {
      softmax_row(scores + r * kClasses, labels[r], weight, gradient + r * kClasses,
                  results + 2 * r);
    });
  }

  void descend(Descent step, const float* gradient, float* velocity, float* weights,
               int count) override {
    const float* factor = rate_factor_;
    for_each(count, [=] __device__(int i) {
      const float rate = factor != nullptr ? step.rate * *factor : step.rate;
      descend_one({rate, step.momentum, step.decay}, gradient[i], velocity[i], weights[i]);
    });
  }

  std::function<void()> capture(const std::function<void()>& step,
                                std::span<const float> rate_factors) override {
    // The number of launches so far, the factor of this one, and then all factors.
    std::vector<float> values = {0, 0};
    values.insert(values.end(), rate_factors.begin(), rate_factors.end());
    const std::shared_ptr<float[]> schedule = allocate(values.size());
    copy(schedule.get(), values.data(), values.size());
    const int last = static_cast<int>(rate_factors.size()) - 1;

    check(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeGlobal));
    float* at = schedule.get();
    for_each(1, [=] __device__(int /*i*/) {
      int& launches = *reinterpret_cast<int*>(at);
      at[1] = at[2 + min(launches++, last)];
    });
    rate_factor_ = schedule.get() + 1;
    step();
    rate_factor_ = nullptr;
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(stream_.get(), &graph));

    cudaGraphExec_t made = nullptr;
    check(cudaGraphInstantiate(&made, graph, 0));
    const std::shared_ptr<CUgraphExec_st> runnable(made, cudaGraphExecDestroy);
    check(cudaGraphDestroy(graph));
    return [this, runnable, schedule] { check(cudaGraphLaunch(runnable.get(), stream_.get())); };
  }

 private:
  static constexpr float kOne = 1;
  static constexpr float kZero = 0;
  static constexpr std::size_t kWorkspaceBytes = 32 << 20;

  template <class Work>
  void for_each(int count, const Work& work) {
    for_each_kernel<<<(count + kThreads - 1) / kThreads, kThreads, 0, stream_.get()>>>(count, work);
    check(cudaGetLastError());
  }

  void copy(float* to, const float* from, std::size_t count) {
    check(cudaMemcpyAsync(to, from, count * sizeof(float), cudaMemcpyDefault, stream_.get()));
    check(cudaStreamSynchronize(stream_.get()));
  }

  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<cublasContext, cublasStatus_t (*)(cublasHandle_t)> blas_{nullptr, cublasDestroy};
  Buffer ones_;
  Buffer workspace_;
  const float* rate_factor_ = nullptr;  // during a capture
};

}  // namespace

std::unique_ptr<Engine> make_engine(stoker::Device device, int most_rows) {
  if (!device.is_cuda()) return make_cpu_engine();
  return std::make_unique<CudaEngine>(device.index(), most_rows);
}

}  // namespace lenet
