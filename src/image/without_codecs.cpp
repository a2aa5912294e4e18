// Stands in for jpeg.cpp and png.cpp in a build without their libraries.

#include "image/pictures.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

[[noreturn]] void refuse_picture() {
  throw DataError(
      "the record holds an encoded picture, but Stoker was built without picture codecs. Install "
      "libjpeg-dev and libpng-dev, and build it again.");
}

}  // namespace

Bitmap decode_jpeg(std::span<const std::byte> /*file*/) { refuse_picture(); }
Bitmap decode_png(std::span<const std::byte> /*file*/) { refuse_picture(); }

}  // namespace stoker
