#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "stoker/device.hpp"
#include "stoker/export.hpp"
#include "stoker/schema.hpp"

namespace stoker {

struct Lease;
class TensorOwner;

/// One field of a batch: packed, in C order, and aligned to 256 bytes on a GPU and 64 on the CPU.
/// Ownership: a view, valid for as long as its Batch or GraphLoader.
class STOKER_API Tensor {
 public:
  /// The elements, in `device()`'s memory. Throws OptionError unless `T` matches `dtype()`.
  template <class T>
  [[nodiscard]] const T* data() const {
    if (dtype_of<T>() != dtype_) reject(dtype_of<T>());
    return reinterpret_cast<const T*>(bytes_.data());
  }

  /// The same memory, untyped.
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  /// The batch's size, then the shape of a sample. With Padding::none: all items, then that of one.
  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// Of its elements.
  [[nodiscard]] DType dtype() const { return dtype_; }

  /// Whose memory it is in.
  [[nodiscard]] Device device() const;

  /// Copies `bytes()` to `destination`. From a GPU that may be host or device memory, and the copy
  /// is queued on the loader's stream: wait for the stream before the host reads it.
  /// Errors: DeviceError.
  void copy_to(void* destination) const;

 private:
  friend class TensorOwner;

  Tensor() = default;
  [[noreturn]] void reject(DType asked) const;

  const TensorOwner* owner_ = nullptr;
  std::size_t field_ = 0;
  std::span<const std::byte> bytes_;
  Shape shape_;
  DType dtype_{};
};

/// One minibatch, as a lease: the loader does not reuse its memory while it lives. On a GPU it is
/// ready in the order of the loader's stream.
/// Ownership: work queued on that stream before the Batch is destroyed may read it; its memory is
///   refilled only afterwards. It may outlive its Loader, but not the stream.
/// Threading: may be moved to, used on and destroyed on any thread. On a GPU its end makes CUDA
///   calls, so it must not come in a host function of a stream, nor while another thread begins a
///   capture of its streams. A moved-from Batch may only be assigned to or destroyed.
class STOKER_API Batch {
 public:
  Batch(Batch&&) noexcept = default;
  Batch& operator=(Batch&& other) noexcept;
  ~Batch();

  /// Rows present. With LastBatch::keep and several ranks this can be 0.
  [[nodiscard]] std::int64_t size() const;

  /// Rows that are not padding. Padding comes last.
  [[nodiscard]] std::int64_t valid() const;

  /// One field. Throws OptionError if there is none of that name.
  [[nodiscard]] const Tensor& operator[](std::string_view field) const&;
  void operator[](std::string_view field) const&& = delete;

  /// Which rows of the data set these are. Where a bad one was replaced, it gives the good one.
  [[nodiscard]] std::vector<std::int64_t> rows() const;

  /// Makes the batch ready on `stream` too, and keeps it until the work queued there before the
  /// Batch's destruction is done. `stream` must be of the same GPU and outlive the Batch, and the
  /// Loader too if it is capturing a graph when the Batch ends.
  /// Errors: DeviceError; OptionError if `stream` is capturing a graph.
  void use_on(StreamView stream) const;

  /// Another owner of the same lease, for what must outlive this Batch, such as another library's
  /// tensor. The lease ends with its last owner.
  [[nodiscard]] std::shared_ptr<const Batch> share() const;

 private:
  friend struct Lease;

  explicit Batch(std::shared_ptr<Lease> lease) : lease_(std::move(lease)) {}

  std::shared_ptr<Lease> lease_;
};

}  // namespace stoker
