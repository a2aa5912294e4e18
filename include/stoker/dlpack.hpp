#pragma once

#include <dlpack/dlpack.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "stoker/batch.hpp"
#include "stoker/detail/strided.hpp"
#include "stoker/error.hpp"

/// @file
/// Between Stoker and DLPack 0.6 or later, without copying.

namespace stoker {

#ifdef DLPACK_MAJOR_VERSION
using DlpackVersioned = DLManagedTensorVersioned;
#else
/// DLPack 1's `DLManagedTensorVersioned`, which older headers lack.
struct DlpackVersioned {
  struct {
    std::uint32_t major;
    std::uint32_t minor;
  } version;
  void* manager_ctx;
  void (*deleter)(DlpackVersioned* self);
  std::uint64_t flags;
  DLTensor dl_tensor;
};
#endif

namespace detail {

template <class Managed>
struct DlpackExport {
  std::shared_ptr<const Batch> lease;
  Shape extents;
  Shape strides;
  Managed managed;
};

inline DLDataType dlpack_type(DType dtype) {
  using enum DType;
  DLDataTypeCode code = kDLInt;
  if (dtype == u8 || dtype == u16 || dtype == u32 || dtype == u64) code = kDLUInt;
  if (dtype == f16 || dtype == f32 || dtype == f64) code = kDLFloat;
  if (dtype == bf16) code = kDLBfloat;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

inline Shape packed_strides(const Shape& extents) {
  Shape strides(extents.size(), 1);
  for (std::size_t axis = extents.size(); axis-- > 1;) {
    strides[axis - 1] = strides[axis] * extents[axis];
  }
  return strides;
}

template <class Managed>
Managed* export_tensor(const Batch& batch, std::string_view field) {
  const Tensor& tensor = batch[field];
  const Device device = tensor.device();
  auto held = std::make_unique<DlpackExport<Managed>>();
  held->lease = batch.share();
  held->extents = tensor.shape();
  held->strides = packed_strides(tensor.shape());

  DLTensor& out = held->managed.dl_tensor;
  out.data = tensor.bytes().empty() ? nullptr : const_cast<std::byte*>(tensor.bytes().data());
  out.device.device_type = device.is_cuda() ? kDLCUDA : kDLCPU;
  out.device.device_id = device.is_cuda() ? device.index() : 0;
  out.ndim = static_cast<int>(held->extents.size());
  out.dtype = dlpack_type(tensor.dtype());
  out.shape = held->extents.data();
  out.strides = held->strides.data();
  out.byte_offset = 0;
  held->managed.manager_ctx = held.get();
  held->managed.deleter = [](Managed* self) {
    delete static_cast<DlpackExport<Managed>*>(self->manager_ctx);
  };
  return &held.release()->managed;
}

template <class Managed>
std::shared_ptr<Managed> take_over(Managed* managed) {
  if (managed == nullptr) throw OptionError("from_dlpack: the tensor is a null pointer.");
  return {managed, [](Managed* self) {
            if (self->deleter != nullptr) self->deleter(self);
          }};
}

template <class Managed>
Dataset import_tensor(std::string name, const std::shared_ptr<Managed>& owner) {
  const DLTensor& tensor = owner->dl_tensor;
  if (tensor.device.device_type != kDLCPU && tensor.device.device_type != kDLCUDAHost) {
    throw OptionError("from_dlpack: \"" + name + "\" is not in host memory. Copy it there.");
  }

  constexpr int kBool = 6;  // has no name before DLPack 0.8
  const int code = tensor.dtype.code == kBool ? int{kDLUInt} : int{tensor.dtype.code};
  for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
    const DLDataType known = dlpack_type(static_cast<DType>(index));
    if (known.code != code || known.bits != tensor.dtype.bits || tensor.dtype.lanes != 1) continue;
    const Shape extents(tensor.shape, tensor.shape + tensor.ndim);
    return from_strided(
        std::move(name),
        {static_cast<DType>(index), static_cast<const std::byte*>(tensor.data) + tensor.byte_offset,
         extents,
         tensor.strides != nullptr ? Shape(tensor.strides, tensor.strides + tensor.ndim)
                                   : packed_strides(extents),
         owner});
  }
  throw OptionError("from_dlpack: \"" + name + "\" has type code " + std::to_string(code) +
                    " and " + std::to_string(tensor.dtype.bits) +
                    " bits. Give integers, or floats of 16 to 64 bits.");
}

}  // namespace detail

/// A field for another library to take. DLPack carries no stream: on a GPU, call `Batch::use_on`
/// first if the consumer's is not the loader's.
/// Ownership: the result shares the lease until its `deleter` is called, once, on any thread.
/// Errors: OptionError if there is no such field.
[[nodiscard]] inline DLManagedTensor* to_dlpack(const Batch& batch, std::string_view field) {
  return detail::export_tensor<DLManagedTensor>(batch, field);
}

/// The same for a consumer of DLPack 1, flagged as read-only.
[[nodiscard]] inline DlpackVersioned* to_dlpack_versioned(const Batch& batch,
                                                          std::string_view field) {
  constexpr std::uint64_t kReadOnly = 1;
  auto* managed = detail::export_tensor<DlpackVersioned>(batch, field);
  managed->version = {1, 0};
  managed->flags = kReadOnly;
  return managed;
}

/// One field whose samples lie along the first axis of a host tensor, with any strides. Join fields
/// with `zip`.
/// Ownership: takes `managed` over, also if it throws. The memory must not change while a loader
///   uses it.
/// Errors: OptionError for another device or dtype; DataError if it is empty.
[[nodiscard]] inline Dataset from_dlpack(std::string name, DLManagedTensor* managed) {
  return detail::import_tensor(std::move(name), detail::take_over(managed));
}

/// The same from a producer of DLPack 1. Another major version is an OptionError.
[[nodiscard]] inline Dataset from_dlpack_versioned(std::string name, DlpackVersioned* managed) {
  const auto owner = detail::take_over(managed);
  if (owner->version.major != 1) {
    throw OptionError("from_dlpack: \"" + name + "\" is of DLPack " +
                      std::to_string(owner->version.major) + ". Ask its producer for version 1.");
  }
  return detail::import_tensor(std::move(name), owner);
}

}  // namespace stoker
