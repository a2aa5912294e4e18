#include "image/codecs.hpp"

namespace stoker {

Raster decode_jpeg(const Decoding& /*job*/) {
  refuse_without_codec("JPEG", "libjpeg-dev and libpng-dev");
}

Raster decode_png(const Decoding& /*job*/) {
  refuse_without_codec("PNG", "libjpeg-dev and libpng-dev");
}

}  // namespace stoker
