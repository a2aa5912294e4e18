#pragma once

#include <span>
#include <string>

#include "image/picture_store.hpp"
#include "stoker/lmdb.hpp"

namespace stoker {

/// Turns the picture files in records into the field `data`.
/// Errors: a DataError that says what is wrong; the caller adds where.
class PictureDecoder {
 public:
  /// With `options.pixels`, it only writes a PictureRef with the file, and the source does the
  /// rest. Otherwise pictures are resized to `options.shape`, or must have the shape of `first`.
  /// Throws OptionError if that shape is no picture's.
  PictureDecoder(std::span<const std::byte> first, const LmdbOptions& options);

  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// What may surprise about the first picture, or nothing.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

  /// May be called from several threads at once.
  void decode(std::span<const std::byte> file, std::byte* out, Scratch& scratch) const;

 private:
  Shape shape_;
  bool resizes_;
  bool bgr_;
  std::string doubt_;
};

}  // namespace stoker
