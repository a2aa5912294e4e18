#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "stoker/batch.hpp"
#include "stoker/detail/strided.hpp"
#include "stoker/error.hpp"

/// @file
/// Between Stoker and libtorch 2.3 or later, without copying. Link libtorch yourself.

namespace stoker {
namespace detail {

/// Indexed by DType.
inline constexpr std::array kTorchTypes = {at::kByte,   at::kChar,     at::kUInt16, at::kShort,
                                           at::kUInt32, at::kInt,      at::kUInt64, at::kLong,
                                           at::kHalf,   at::kBFloat16, at::kFloat,  at::kDouble};

}  // namespace detail

/// A field as a `torch::Tensor`. On a GPU, give the loader the stream that libtorch works on.
/// Ownership: it shares the lease, so it stays valid after the Batch and the Loader are gone, as
///   one saved for a backward pass must. It holds a ring slot until then: `clone` what you keep.
/// Errors: OptionError if there is no such field.
[[nodiscard]] inline at::Tensor to_torch(const Batch& batch, std::string_view field) {
  const Tensor& tensor = batch[field];
  const Device device = tensor.device();
  const at::Device place = device.is_cuda()
                               ? at::Device(at::kCUDA, static_cast<at::DeviceIndex>(device.index()))
                               : at::Device(at::kCPU);
  const at::ScalarType type = detail::kTorchTypes[static_cast<std::size_t>(tensor.dtype())];
  return at::from_blob(
      const_cast<std::byte*>(tensor.bytes().data()), tensor.shape(),
      [lease = batch.share()](void* /*data*/) mutable { lease.reset(); },
      at::TensorOptions(type).device(place), place);
}

/// One field whose samples lie along the first axis of a CPU tensor, with any strides. Join fields
/// with `zip`.
/// Ownership: shares the tensor's memory, which must not change while a loader uses it.
/// Errors: OptionError for another device, layout or dtype; DataError if it is empty.
[[nodiscard]] inline Dataset from_torch(std::string name, const at::Tensor& tensor) {
  const at::ScalarType type = tensor.scalar_type() == at::kBool ? at::kByte : tensor.scalar_type();
  const auto* known = std::ranges::find(detail::kTorchTypes, type);
  if (!tensor.is_cpu() || tensor.layout() != at::kStrided || tensor.is_neg() ||
      known == detail::kTorchTypes.end()) {
    throw OptionError("from_torch: \"" + name + "\" is a " + tensor.toString() +
                      ". Give a dense CPU tensor of integers or of floats of 16 to 64 bits.");
  }
  return detail::from_strided(
      std::move(name), {static_cast<DType>(known - detail::kTorchTypes.begin()),
                        tensor.const_data_ptr(), tensor.sizes().vec(), tensor.strides().vec(),
                        std::make_shared<at::Storage>(tensor.storage())});
}

}  // namespace stoker
