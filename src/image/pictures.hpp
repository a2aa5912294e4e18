#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/schema.hpp"

// Errors: a DataError that says what is wrong; the caller adds where.
namespace stoker {

inline constexpr std::string_view kJpegSignature = "\xff\xd8\xff";
inline constexpr std::string_view kPngSignature = "\x89PNG\r\n";

/// 8-bit grey or RGB pixels, with the channels of each pixel side by side.
struct Bitmap {
  std::size_t channels = 0;
  std::size_t height = 0;
  std::size_t width = 0;
  std::vector<std::uint8_t> pixels;
  bool from_palette = false;  ///< The file held indices, which the pixels do not equal.
};

/// Throws unless a picture of this size is within the limit. Call it before allocating.
void check_picture_size(std::size_t height, std::size_t width);

// If Stoker was built without the library, these say so.
Bitmap decode_jpeg(std::span<const std::byte> file);
Bitmap decode_png(std::span<const std::byte> file);

/// With a triangle filter: bilinear when enlarging, and free of aliasing when shrinking.
Bitmap resize(Bitmap picture, std::size_t height, std::size_t width);

/// Turns JPEG and PNG files into u8 samples of one CHW shape. Alpha is dropped.
class PictureDecoder {
 public:
  /// Pictures are resized to `shape`. If that is empty, all must have the shape of `first`.
  /// Throws OptionError if `shape` is no picture's.
  PictureDecoder(std::span<const std::byte> first, Shape shape, bool bgr);

  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// What may surprise about the first picture, or nothing.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

  /// May be called from several threads at once.
  void decode(std::span<const std::byte> file, std::byte* out) const;

 private:
  Shape shape_;
  bool resizes_;
  bool bgr_;
  std::string doubt_;
};

}  // namespace stoker
