#pragma once

#include <cstring>
#include <memory>
#include <utility>

#include "stoker/arrays.hpp"
#include "stoker/error.hpp"

// What the adapters share. Not part of the API.
namespace stoker::detail {

/// Another library's array in host memory, with samples along its first axis.
struct Strided {
  DType dtype{};
  const void* start = nullptr;
  Shape extents;
  Shape strides;  ///< In elements.
  std::shared_ptr<const void> owner;
};

class StridedSource final : public Source {
 public:
  StridedSource(Field field, Strided array) : schema_{std::move(field)}, array_(std::move(array)) {}

  [[nodiscard]] const Schema& schema() const override { return schema_; }
  [[nodiscard]] std::string describe() const override { return "a strided array in memory"; }
  [[nodiscard]] std::int64_t size() const override { return array_.extents[0]; }

  void read(std::span<const std::int64_t> rows, Columns out) const override {
    std::byte* next = out[0].data();
    for (const std::int64_t row : rows) copy(1, row * array_.strides[0], next);
  }

 private:
  void copy(std::size_t axis, std::int64_t element, std::byte*& next) const {
    if (axis < array_.extents.size()) {
      for (std::int64_t i = 0; i < array_.extents[axis]; ++i) {
        copy(axis + 1, element + i * array_.strides[axis], next);
      }
      return;
    }
    const std::size_t size = size_of(array_.dtype);
    const auto offset = element * static_cast<std::int64_t>(size);
    std::memcpy(next, static_cast<const std::byte*>(array_.start) + offset, size);
    next += size;
  }

  Schema schema_;
  Strided array_;
};

inline Dataset from_strided(std::string name, Strided array) {
  if (array.extents.empty()) {
    throw OptionError("\"" + name + "\" is a single number. Give an array of samples.");
  }
  Field field{std::move(name), array.dtype, {array.extents.begin() + 1, array.extents.end()}};
  std::int64_t count = 1;
  bool packed = true;
  for (std::size_t axis = array.extents.size(); axis-- > 0; count *= array.extents[axis]) {
    packed = packed && (array.extents[axis] == 1 || array.strides[axis] == count);
  }
  if (!packed && count > 0) {
    return std::make_shared<StridedSource>(std::move(field), std::move(array));
  }
  const std::span bytes(static_cast<const std::byte*>(array.start),
                        static_cast<std::size_t>(count) * size_of(array.dtype));
  return from_arrays({Array(std::move(field), bytes, std::move(array.owner))});
}

}  // namespace stoker::detail
