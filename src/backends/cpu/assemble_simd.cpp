// Cuts rows and pictures into the stretches that the SIMD kernels take.
#include <algorithm>
#include <array>
#include <utility>

#include "backends/cpu/assemble.hpp"
#include "backends/cpu/kernels.hpp"
#include "core/elements.hpp"

namespace stoker {
namespace {

bool has_coefficients_for_each(const Recipe& recipe) { return recipe.sharing.value() == 1; }

// A sample on its way into a batch.
struct Transfer {
  const Recipe& recipe;
  const std::byte* in;
  const std::byte* coming;
  std::byte* out;

  /// `count` elements from stored element `from` on, to delivered element `to` on.
  [[nodiscard]] Stretch stretch(std::size_t from, std::size_t to, std::size_t count,
                                std::uint32_t entry) const {
    const std::size_t offset = from * size_of(recipe.in);
    return {in + offset,
            coming + offset,
            out + to * size_of(recipe.out),
            count,
            static_cast<const float*>(recipe.means) + entry,
            static_cast<const float*>(recipe.scales) + entry};
  }

  /// Writes what a stored zero becomes to the delivered elements [first, end).
  void pad(std::int32_t first, std::int32_t end, std::uint32_t entry) const {
    if (first >= end) return;
    const float blank = normalize(0.0F, static_cast<const float*>(recipe.means)[entry],
                                  static_cast<const float*>(recipe.scales)[entry]);
    const auto fill = [&]<class Out>(Out value) {
      std::fill(reinterpret_cast<Out*>(out) + first, reinterpret_cast<Out*>(out) + end, value);
    };
    if (recipe.out == DType::f32) return fill(blank);
    if (recipe.out == DType::f16) return fill(narrow<Float16>(blank));
    fill(narrow<BFloat16>(blank));
  }
};

// One picture, a plane at a time. Its lines [top, bottom) and columns [first, end) are not padding.
class PictureConverter {
 public:
  PictureConverter(const Transfer& sample, Window window, const Kernels& kernels)
      : sample_(sample),
        picture_(sample.recipe.picture),
        out_(picture_.out),
        window_(window),
        kernels_(kernels),
        width_(out_.width),
        first_(std::clamp(-window.left, 0, width_)),
        end_(std::clamp(picture_.in.width - window.left, first_, width_)),
        top_(std::clamp(-window.top, 0, out_.height)),
        bottom_(std::clamp(picture_.in.height - window.top, top_, out_.height)) {
    if (window.flipped) first_ = width_ - std::exchange(end_, width_ - first_);
  }

  /// Returns false, having done nothing, if too little of each line is stored to fill a vector.
  [[nodiscard]] bool convert() const {
    if (static_cast<std::size_t>(end_ - first_) < kernels_.lanes) return false;
    std::array<float, kWidestNarrowLine> masks;
    for (std::int32_t x = 0; x < kWidestNarrowLine; ++x) {
      masks[x] = same_bits<float>(x >= first_ && x < end_ ? ~0U : 0U);
    }
    for (std::int32_t channel = 0; channel < picture_.channels; ++channel) {
      if (has_coefficients_for_each(sample_.recipe)) {
        convert_by_element(channel);
      } else {
        convert_plane(channel, masks.data());
      }
    }
    return true;
  }

 private:
  void convert_line(std::int32_t channel, std::int32_t y) const {
    const std::uint32_t from =
        picture_.in.index(channel, window_.top + y, std::max(window_.left, 0));
    kernels_.stretch(sample_.stretch(from, out_.index(channel, y, first_), end_ - first_,
                                     sample_.recipe.sharing.divide(from)));
  }

  void convert_by_element(std::int32_t channel) const {
    for (std::int32_t y = 0; y < out_.height; ++y) {
      const auto pad = [&](std::int32_t first, std::int32_t end) {
        for (std::int32_t x = first; x < end; ++x) {
          sample_.pad(out_.index(channel, y, x), out_.index(channel, y, x + 1),
                      picture_.origin_of(window_, channel, y, x).index);
        }
      };
      pad(0, first_);
      if (y >= top_ && y < bottom_) {
        convert_line(channel, y);
      } else {
        pad(first_, end_);
      }
      pad(end_, width_);
    }
  }

  // Narrow lines are mostly edges, so they are read whole, into their neighbours if need be, and
  // masked. Only a sample's very first and last lines have no neighbour.
  void convert_plane(std::int32_t channel, const float* masks) const {
    const Axes& in = picture_.in;
    const bool to_the_end = channel + 1 == picture_.channels && window_.top + bottom_ == in.height;
    const std::int32_t narrow_end =
        width_ > std::min(kWidestNarrowLine, in.width) ? 0 : bottom_ - (to_the_end ? 1 : 0);
    const std::uint32_t entry = sample_.recipe.sharing.divide(in.index(channel, 0, 0));

    std::int32_t written = out_.index(channel, 0, 0);
    for (std::int32_t y = top_; y < bottom_;) {
      if (y < narrow_end && (channel > 0 || window_.top + y > 0)) {
        sample_.pad(written, out_.index(channel, y, 0), entry);
        kernels_.lines(sample_.stretch(in.index(channel, window_.top + y, window_.left),
                                       out_.index(channel, y, 0), width_, entry),
                       narrow_end - y, in.row_stride * size_of(sample_.recipe.in), masks);
        y = narrow_end;
        written = out_.index(channel, y, 0);
      } else {
        sample_.pad(written, out_.index(channel, y, first_), entry);
        convert_line(channel, y);
        written = out_.index(channel, y++, end_);
      }
    }
    sample_.pad(written, out_.index(channel, out_.height, 0), entry);
  }

  const Transfer& sample_;
  const Picture& picture_;
  const Axes& out_;
  Window window_;
  const Kernels& kernels_;
  std::int32_t width_;
  std::int32_t first_;
  std::int32_t end_;
  std::int32_t top_;
  std::int32_t bottom_;
};

void convert_pictures(const Recipe& recipe, const HostRows& rows, const Kernels& forwards) {
  const Kernels backwards =
      find_kernels(recipe.in, recipe.out, has_coefficients_for_each(recipe), true);
  const auto convert = [&](Window window, const std::byte* in, const std::byte* coming,
                           std::byte* out) {
    const Transfer sample{recipe, in, coming, out};
    return PictureConverter(sample, window, window.flipped ? backwards : forwards).convert();
  };
  for_each_picture(recipe, rows, convert);
}

void convert_rows(const Recipe& recipe, const HostRows& rows, const Kernels& kernels,
                  std::size_t count) {
  const RowPrefetcher prefetcher(rows.stored, recipe.in_bytes, rows.next_field);
  const Recipe own = recipe;  // a copy cannot alias the output
  for (std::size_t i = 0; i < rows.stored.size(); ++i) {
    const Transfer sample{own, rows.stored[i], prefetcher.coming(i), rows.out + i * own.out_bytes};
    std::uint32_t entry = 0;
    for (std::size_t first = 0; first < own.in_elements; first += count) {
      kernels.stretch(sample.stretch(first, first, count, entry++));
    }
  }
}

}  // namespace

bool assemble_with_simd(const Recipe& recipe, const HostRows& rows) {
  if (recipe.exact || recipe.picture.in.column_stride > 1 || recipe.picture.out.column_stride > 1) {
    return assemble_in_bands(recipe, rows);
  }
  const bool each = has_coefficients_for_each(recipe);
  const Kernels kernels = find_kernels(recipe.in, recipe.out, each, false);
  const std::size_t count = each ? recipe.in_elements : recipe.sharing.value();
  if (kernels.lanes == 0 || count < kernels.lanes) return false;
  if (recipe.kind == Recipe::Kind::picture) {
    convert_pictures(recipe, rows, kernels);
  } else {
    convert_rows(recipe, rows, kernels, count);
  }
  return true;
}

}  // namespace stoker
