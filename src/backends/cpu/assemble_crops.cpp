// Crops pictures in their stored type, a band of lines at a time. A band that is to be converted
// goes through the stack, where it already has the layout of the output.
#include <algorithm>
#include <array>
#include <cstring>

#include "backends/cpu/assemble.hpp"
#include "backends/cpu/kernels.hpp"

namespace stoker {
namespace {

constexpr std::size_t kBandBytes = 8192;  // Stays in the first cache.
constexpr std::size_t kLongestLineBytes = 32768;
constexpr std::size_t kLargePictureBytes = 32768;  // The next one is too far off to prefetch.
constexpr std::int32_t kPattern = 384;  // Whole vectors, and whole pixels of up to four channels.

class BandAssembler {
 public:
  explicit BandAssembler(const Recipe& recipe)
      : recipe_(recipe),
        band_(recipe.picture),
        size_(size_of(recipe.in)),
        depth_(band_.out.column_stride),
        line_bytes_(size_ * band_.channels * band_.out.width),
        lines_(static_cast<std::int32_t>(std::max<std::size_t>(kBandBytes / line_bytes_, 1))),
        mover_(find_mover(band_, size_)),
        kernels_(find_kernels(recipe.in, recipe.out, depth_ > 1, false)) {
    if (recipe.exact || !usable()) return;
    if (depth_ == 1) band_.out.channel_stride = lines_ * band_.out.width;
    for (std::int32_t channel = 0; channel < band_.channels; ++channel) {
      const std::uint32_t entry = recipe.sharing.divide(band_.in.index(channel, 0, 0));
      for (std::int32_t i = channel; i < kPattern; i += band_.channels) {
        means_[i] = static_cast<const float*>(recipe.means)[entry];
        scales_[i] = static_cast<const float*>(recipe.scales)[entry];
      }
    }
  }

  [[nodiscard]] bool usable() const {
    const bool converts = kernels_.lanes > 0 && recipe_.by_channel && line_bytes_ <= buffer_.size();
    return mover_ != nullptr && (recipe_.exact || converts);
  }

  /// Returns false, having done nothing, if too little of each line is stored to fill a vector.
  bool operator()(Window window, const std::byte* in, const std::byte* coming, std::byte* out) {
    const Axes& from = band_.in;
    const Axes& to = band_.out;
    const std::int32_t left = std::max(window.left, 0);
    const std::int32_t width = std::min(window.left + to.width, from.width) - left;
    if (width < kNarrowestPatch) return false;
    const std::int32_t margin = left - window.left;
    const std::int32_t x = window.flipped ? to.width - width - margin : margin;
    for (std::int32_t y = 0; y < to.height; y += lines_) {
      const std::int32_t lines = std::min(lines_, to.height - y);
      const std::int32_t top = std::max(window.top + y, 0);
      const std::int32_t stored = std::min(window.top + y + lines, from.height) - top;
      std::byte* band = recipe_.exact ? out + to.index(0, y, 0) * size_ : buffer_.data();
      const bool padded = stored < lines || width < to.width;
      for (std::int32_t channel = 0; padded && channel < band_.channels; channel += depth_) {
        std::memset(band + to.index(channel, 0, 0) * size_, 0, size_ * lines * to.row_stride);
      }
      if (stored > 0) {
        const bool near = recipe_.in_bytes > kLargePictureBytes && y + lines < to.height &&
                          top + 2 * stored <= from.height;
        const std::byte* ahead = near ? in + from.index(0, stored, 0) * size_ : coming;
        const std::size_t offset = from.index(0, top, left) * size_;
        mover_(band_,
               {in + offset, ahead + offset, band + to.index(0, top - window.top - y, x) * size_,
                stored, width, window.flipped});
      }
      if (!recipe_.exact) convert(y, lines * to.row_stride, out);
    }
    return true;
  }

 private:
  // Takes `count` elements of each plane from the buffer to the lines from `y` on.
  void convert(std::int32_t y, std::int32_t count, std::byte* out) const {
    const std::int32_t step = depth_ > 1 ? kPattern : count;
    for (std::int32_t channel = 0; channel < band_.channels; channel += depth_) {
      for (std::int32_t next = 0; next < count; next += step) {
        const std::int32_t first = std::min(next, count - kNarrowestPatch * depth_);
        const std::byte* in = &buffer_[(band_.out.index(channel, 0, 0) + first) * size_];
        const std::size_t to = recipe_.picture.out.index(channel, y, 0) + first;
        kernels_.stretch({in, in, out + to * size_of(recipe_.out),
                          static_cast<std::size_t>(std::min(step, count - first)), &means_[channel],
                          &scales_[channel]});
      }
    }
  }

  alignas(kCacheLine) std::array<std::byte, kLongestLineBytes> buffer_;
  std::array<float, kPattern> means_;  // Those of one pixel, over and over.
  std::array<float, kPattern> scales_;
  const Recipe& recipe_;
  Picture band_;  // Its `out` has the strides of a band.
  std::size_t size_;
  std::int32_t depth_;  // Channels in one plane of the output.
  std::size_t line_bytes_;
  std::int32_t lines_;
  Mover mover_;
  Kernels kernels_;
};

}  // namespace

bool assemble_in_bands(const Recipe& recipe, const HostRows& rows) {
  BandAssembler assembler(recipe);
  if (assembler.usable()) for_each_picture(recipe, rows, assembler);
  return assembler.usable();
}

}  // namespace stoker
