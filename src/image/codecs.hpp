#pragma once

#include "image/decode.hpp"

// The glue to each library. If Stoker was built without one, its function says how to get it.
namespace stoker {

struct Decoding {
  std::span<const std::byte> file;
  /// If not, the result is 8-bit grey or RGB, perhaps with alpha after it.
  bool stored;
  const ChooseBox& choose;
  Scratch::Frame& memory;
};

Raster decode_jpeg(const Decoding& job);
Raster decode_png(const Decoding& job);
Raster decode_webp(const Decoding& job);
Raster decode_bmp(const Decoding& job);
Raster decode_pnm(const Decoding& job);

[[noreturn]] void refuse_picture(std::string_view kind, std::string_view cause);
[[noreturn]] void refuse_without_codec(std::string_view kind, std::string_view packages);

/// From 1 to 8, as EXIF numbers them. 1 if the file has none that makes sense.
int orientation_of_jpeg(std::span<const std::byte> file);

}  // namespace stoker
