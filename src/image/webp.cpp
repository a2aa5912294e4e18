#include <webp/decode.h>

#include <new>

#include "image/codecs.hpp"

namespace stoker {

// All of it, since libwebp's cropping upsamples colour differently at the edges.
Raster decode_webp(const Decoding& job) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(job.file.data());
  WebPDecoderConfig config;
  const auto require = [](VP8StatusCode status) {
    if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
    if (status == VP8_STATUS_OK) return;
    refuse_picture("WebP",
                   status == VP8_STATUS_NOT_ENOUGH_DATA ? "it is truncated" : "it is damaged");
  };
  WebPInitDecoderConfig(&config);
  require(WebPGetFeatures(bytes, job.file.size(), &config.input));
  if (config.input.has_animation != 0) refuse_picture("WebP", "it is an animation");
  const Sides sides = checked_sides(config.input.height, config.input.width);
  job.choose(sides);
  Raster raster = Raster::interleaved(Box::all_of(sides), 4, 1, job.memory);
  config.output.colorspace = MODE_RGBA;
  config.output.is_external_memory = 1;
  config.output.u.RGBA = {raster.line(0), static_cast<int>(raster.row_stride),
                          static_cast<std::size_t>(raster.row_stride * sides.height)};
  require(WebPDecode(bytes, job.file.size(), &config));
  if (config.input.has_alpha == 0) raster.channels = 3;
  return raster;
}

}  // namespace stoker
