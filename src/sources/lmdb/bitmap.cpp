#include "sources/lmdb/bitmap.hpp"

#include <algorithm>
#include <cmath>

namespace stoker {
namespace {

// Sums are in fixed point, so that every machine gets the same bytes.
constexpr int kFractionBits = 22;

// The stored pixels that one new pixel is a blend of.
struct Blend {
  std::size_t first = 0;
  std::vector<std::int32_t> weights;
};

Blend taps_for(std::size_t index, std::size_t from, std::size_t to) {
  const double step = static_cast<double>(from) / static_cast<double>(to);
  const double radius = std::max(step, 1.0);
  const double centre = (static_cast<double>(index) + 0.5) * step;
  const auto first = static_cast<std::size_t>(std::max(centre - radius, 0.0));
  const auto end = std::min(from, static_cast<std::size_t>(centre + radius) + 1);
  const auto weight = [&](std::size_t at) {
    return std::max(0.0, 1 - std::abs(static_cast<double>(at) + 0.5 - centre) / radius);
  };
  double total = 0;
  for (std::size_t at = first; at < end; ++at) total += weight(at);
  Blend taps{first, {}};
  for (std::size_t at = first; at < end; ++at) {
    taps.weights.push_back(
        static_cast<std::int32_t>(std::lround(weight(at) / total * (1 << kFractionBits))));
  }
  return taps;
}

// Resamples the middle axis of an array of `outer` x `from` x `inner` values.
std::vector<std::uint8_t> along_one_axis(const std::vector<std::uint8_t>& in, std::size_t outer,
                                         std::size_t from, std::size_t to, std::size_t inner) {
  std::vector<Blend> all_taps(to);
  for (std::size_t index = 0; index < to; ++index) all_taps[index] = taps_for(index, from, to);
  std::vector<std::uint8_t> out(outer * to * inner);
  std::vector<std::int32_t> sums(inner);
  auto next = out.begin();
  for (std::size_t line = 0; line < outer; ++line) {
    for (const Blend& taps : all_taps) {
      std::ranges::fill(sums, 1 << (kFractionBits - 1));
      const std::uint8_t* source = &in[(line * from + taps.first) * inner];
      for (const std::int32_t weight : taps.weights) {
        for (std::int32_t& sum : sums) sum += weight * *source++;
      }
      for (const std::int32_t sum : sums) {
        *next++ = static_cast<std::uint8_t>(std::min(sum >> kFractionBits, 255));
      }
    }
  }
  return out;
}

}  // namespace

Bitmap resize(Bitmap picture, std::size_t height, std::size_t width) {
  const auto resize_height = [&] {
    if (picture.height == height) return;
    picture.pixels =
        along_one_axis(picture.pixels, 1, picture.height, height, picture.width * picture.channels);
    picture.height = height;
  };
  // Shrinking comes first, which keeps the picture in between small.
  if (height < picture.height) resize_height();
  if (picture.width != width) {
    picture.pixels =
        along_one_axis(picture.pixels, picture.height, picture.width, width, picture.channels);
    picture.width = width;
  }
  resize_height();
  return picture;
}

}  // namespace stoker
