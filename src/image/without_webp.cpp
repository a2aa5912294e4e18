#include "image/codecs.hpp"

namespace stoker {

Raster decode_webp(const Decoding& /*job*/) { refuse_without_codec("WebP", "libwebp-dev"); }

}  // namespace stoker
