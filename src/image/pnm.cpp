// PBM, PGM and PPM. stb_image ignores their greatest value, and so misreads all but 8-bit files.
#include <charconv>
#include <cmath>
#include <cstring>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "core/text.hpp"
#include "image/codecs.hpp"

namespace stoker {
namespace {

class PnmReader {
 public:
  explicit PnmReader(std::string_view file)
      : left_(file.substr(2)),
        is_text_(file[1] <= '3'),
        is_bitmap_(file[1] == '1' || file[1] == '4'),
        channels_(file[1] == '3' || file[1] == '6' ? 3 : 1) {}

  Raster decode(const Decoding& job) {
    const std::uint32_t width = number();
    const Sides sides = checked_sides(number(), width);
    most_ = is_bitmap_ ? 1 : number();
    if (most_ < 1 || most_ > UINT16_MAX) refuse_picture("PNM", "its greatest value is impossible");
    const std::size_t line = std::size_t{width} * channels_;
    if (left_.size() <= least_bytes(line) * sides.height) refuse_picture("PNM", "it is truncated");
    left_.remove_prefix(1);

    const Box wanted = job.choose(sides);
    const bool wide = job.stored && most_ > 255;
    Raster raster = Raster::interleaved({0, 0, wanted.bottom(), sides.width}, channels_,
                                        wide ? 2 : 1, job.memory);
    raster.is_narrowed = most_ > 255 && !wide;
    if (!is_text_ && most_ == 255) {
      std::memcpy(raster.start, left_.data(), line * raster.box.height);
      return raster;
    }
    for (std::size_t i = 0; i < line * raster.box.height; ++i) {
      const std::uint32_t value = is_bitmap_ ? bit(i % line, line) ^ 1 : sample();
      if (value > most_) refuse_picture("PNM", "a value is above its greatest");
      if (wide) {
        store(raster.start + 2 * i, static_cast<std::uint16_t>(value));
      } else {
        raster.start[i] = std::byte(job.stored ? value : to_byte(value));
      }
    }
    return raster;
  }

 private:
  [[nodiscard]] std::size_t least_bytes(std::size_t values) const {
    if (is_text_) return values;
    return is_bitmap_ ? (values + 7) / 8 : values * (most_ > 255 ? 2 : 1);
  }

  [[nodiscard]] std::uint32_t to_byte(double value) const {
    return static_cast<std::uint32_t>(std::lrint(value / most_ * 255));
  }

  void skip_space() {
    while (true) {
      left_.remove_prefix(std::min(left_.find_first_not_of(" \t\r\n"), left_.size()));
      if (!left_.starts_with('#')) return;
      left_.remove_prefix(std::min(left_.find_first_of("\r\n"), left_.size()));
    }
  }

  std::uint32_t number(std::size_t most_digits = 16) {
    skip_space();
    const std::string_view digits = left_.substr(0, most_digits);
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc()) refuse_picture("PNM", "a number is missing");
    left_.remove_prefix(end - digits.begin());
    return value;
  }

  std::uint32_t byte() {
    const auto value = static_cast<unsigned char>(left_[0]);
    left_.remove_prefix(1);
    return value;
  }

  std::uint32_t sample() {
    if (is_text_) return number();
    const std::uint32_t first = byte();
    return most_ > 255 ? first << 8 | byte() : first;
  }

  // 1 is black. Each line starts on a byte.
  std::uint32_t bit(std::size_t x, std::size_t width) {
    if (is_text_) return number(1);
    const std::uint32_t value = static_cast<unsigned char>(left_[0]) >> (7 - x % 8) & 1;
    if (x % 8 == 7 || x + 1 == width) left_.remove_prefix(1);
    return value;
  }

  std::string_view left_;
  bool is_text_;
  bool is_bitmap_;
  std::int32_t channels_;
  std::uint32_t most_ = 0;
};

}  // namespace

Raster decode_pnm(const Decoding& job) { return PnmReader(as_text(job.file)).decode(job); }

}  // namespace stoker
