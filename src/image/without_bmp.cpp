#include "image/codecs.hpp"

namespace stoker {

Raster decode_bmp(const Decoding& /*job*/) { refuse_without_codec("BMP", "libstb-dev"); }

}  // namespace stoker
