// Every decoder. The first two bytes choose the options, and the part that is decoded.
#include "core/messages.hpp"
#include "core/text.hpp"
#include "harness.hpp"
#include "image/decode.hpp"
#include "image/resample.hpp"

void stoker::fuzz::examine(std::string_view input) {
  if (input.size() < 2) return;
  const int choice = static_cast<unsigned char>(input[0]);
  const int share = static_cast<unsigned char>(input[1]);
  const PixelStyle style{static_cast<Pixels>(choice % 3), (choice & 4) != 0, choice % 24 == 9};
  Cut cut;
  const auto choose = [&](Sides sides) {
    if (std::int64_t{sides.height} * sides.width > 1 << 18) throw DataError("it would take long");
    const std::int32_t top = sides.height * (share % 16) / 16;
    const std::int32_t left = sides.width * (share / 16) / 16;
    cut = {{top, left, (sides.height - top + 1) / 2, (sides.width - left + 1) / 2},
           {5, 19},
           {0, 0, 5, 19},
           static_cast<Filter>(choice / 32 % 3)};
    return cut.needed();
  };
  Scratch scratch;
  Scratch::Frame memory(scratch);
  const Raster raster = decode_picture(as_bytes(input.substr(2)), style, choose, memory);
  require(raster.channels >= 1 && raster.channels <= 4);
  std::vector<std::byte> out(raster.element_bytes * raster.channels * 5 * 19);
  resample(raster, cut, out.data(), scratch);
}
