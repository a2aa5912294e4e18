#pragma once

#include <cstddef>
#include <span>

#include "stoker/schema.hpp"

namespace stoker {

/// Turns JPEG and PNG files into u8 samples of one CHW shape. Alpha is dropped.
/// Errors: a DataError that says what is wrong; the caller adds where.
class PictureDecoder {
 public:
  /// Pictures are resized to `shape`. If that is empty, all must have the shape of `first`.
  /// Throws OptionError if `shape` is no picture's.
  PictureDecoder(std::span<const std::byte> first, Shape shape, bool bgr);

  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// May be called from several threads at once.
  void decode(std::span<const std::byte> file, std::byte* out) const;

 private:
  Shape shape_;
  bool resizes_;
  bool bgr_;
};

}  // namespace stoker
