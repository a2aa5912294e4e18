#pragma once

#include "backends/cuda/unit.cuh"

// The units of recipes that crop, flip or change the layout.
namespace stoker {

/// A stretch of one line of one channel, from u8 planes to planes of u8 or of floats. Crop and flip
/// are worked out once for the stretch, which is read as words of four pixels and shuffled into
/// place. Stored lines must be whole words, so that a word is all pixels or all padding.
template <class Out>
class LineUnit {
  static constexpr int kCount = 16 / sizeof(Out);
  static constexpr int kQuads = kCount / 4;
  static constexpr bool kExact = std::is_same_v<Out, std::uint8_t>;

 public:
  static constexpr int kInFlight = kQuads > 2 ? 2 : 4;

  /// Words in the order of the output, which overhang the stretch at both ends.
  struct Raw {
    std::uint32_t words[kQuads + 1];
    std::uint32_t selector;  // for __byte_perm
  };

  static bool suits(const Recipe& recipe) {
    const Picture& picture = recipe.picture;
    const bool types = kExact ? recipe.exact && recipe.in == DType::u8
                              : converts<float, std::uint8_t, Out>(recipe) && recipe.by_channel;
    return types && recipe.kind == Recipe::Kind::picture && picture.in.column_stride == 1 &&
           picture.out.column_stride == 1 && picture.in.width % 4 == 0 &&
           picture.out.width % kCount == 0;
  }
  static std::size_t bytes(const Recipe& /*recipe*/) { return 16; }

  __device__ LineUnit(const Recipe& recipe, std::uint32_t index)
      : height_(recipe.picture.in.height), line_words_(recipe.picture.in.width / 4) {
    const Picture& picture = recipe.picture;
    const Pixel first = picture.pixel_at(index * kCount);
    const std::uint32_t plane = picture.in.index(first.channel, 0, 0);
    plane_word_ = plane / 4;
    y_ = first.y;
    x_ = first.x;
    mirrored_x_ = picture.out.width - kCount - first.x;
    if constexpr (!kExact) {
      const std::uint32_t entry = recipe.sharing.divide(plane);
      mean_ = read<float>(recipe.means, entry);
      scale_ = read<float>(recipe.scales, entry);
    }
  }

  [[nodiscard]] __device__ Raw load(const StoredRow& shared) const {
    const StoredRow row = shared;
    const Window window = row.window();
    const auto y = static_cast<std::uint32_t>(window.top + y_);
    const std::int32_t x = window.left + (window.flipped ? mirrored_x_ : x_);
    const std::uint32_t line = plane_word_ + y * line_words_;
    const std::uint32_t stored_words = y < height_ ? line_words_ : 0;

    Raw raw;
#pragma unroll
    for (int i = 0; i <= kQuads; ++i) {
      // Left of the picture this wraps around, and is past its end too.
      const auto word = static_cast<std::uint32_t>((x >> 2) + (window.flipped ? kQuads - i : i));
      raw.words[i] = word < stored_words ? read<std::uint32_t>(row.bytes, line + word) : 0;
    }
    // Mirrored, the first of two words is the higher, and bytes are taken backwards. Only three
    // bits of each digit count, so a digit that passes 7 goes on in the first word.
    raw.selector = (window.flipped ? 0x4567 : 0x3210) + 0x1111 * (x & 3);
    return raw;
  }

  __device__ void store(const Raw& raw, std::byte* out) const {
    Pack<std::uint32_t, kQuads> quads;
#pragma unroll
    for (int i = 0; i < kQuads; ++i) {
      quads.values[i] = __byte_perm(raw.words[i], raw.words[i + 1], raw.selector);
    }
    if constexpr (kExact) {
      write(out, quads);
    } else {
      write_normalized_bytes<Out>(
          out, quads, [&](int /*i*/) { return mean_; }, [&](int /*i*/) { return scale_; });
    }
  }

 private:
  std::uint32_t height_;
  std::uint32_t line_words_;
  std::uint32_t plane_word_;
  std::int32_t y_;
  std::int32_t x_;
  std::int32_t mirrored_x_;
  float mean_ = 0;
  float scale_ = 0;
};

/// One element that keeps its bits, in any layout.
template <class Word>
class MovePixelUnit {
 public:
  static constexpr int kInFlight = 4;

  static bool suits(const Recipe& recipe) {
    return recipe.kind == Recipe::Kind::picture && recipe.exact &&
           size_of(recipe.out) == sizeof(Word);
  }
  static std::size_t bytes(const Recipe& /*recipe*/) { return sizeof(Word); }

  __device__ MovePixelUnit(const Recipe& recipe, std::uint32_t index)
      : picture_(recipe.picture), pixel_(picture_.pixel_at(index)) {}
  [[nodiscard]] __device__ Word load(const StoredRow& row) const {
    const Origin origin = picture_.origin_of(row.window(), pixel_.channel, pixel_.y, pixel_.x);
    return origin.inside ? read<Word>(row.bytes, origin.index) : Word{};
  }
  __device__ static void store(Word word, std::byte* out) { write(out, word); }

 private:
  Picture picture_;
  Pixel pixel_;
};

/// Elements that are converted, in any layout and with any table of coefficients.
template <class Real, int kCount, class In = AnyType, class Out = AnyType>
class ConvertPixelsUnit {
 public:
  static constexpr int kInFlight = 1;

  static bool suits(const Recipe& recipe) {
    return recipe.kind == Recipe::Kind::picture && converts<Real, In, Out>(recipe) &&
           recipe.out_elements % kCount == 0;
  }
  static std::size_t bytes(const Recipe& recipe) { return kCount * size_of(recipe.out); }

  __device__ ConvertPixelsUnit(const Recipe& recipe, std::uint32_t index) : recipe_(recipe) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      pixels_[i] = recipe.picture.pixel_at(index * kCount + i);
      look_up(i, recipe.picture.in.index(pixels_[i].channel, 0, 0));
    }
  }

  [[nodiscard]] __device__ Pack<Real, kCount> load(const StoredRow& shared) {
    const StoredRow row = shared;
    Pack<Real, kCount> reals;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const Pixel& pixel = pixels_[i];
      const Origin origin =
          recipe_.picture.origin_of(row.window(), pixel.channel, pixel.y, pixel.x);
      const Real value = read_reals<In, Real, 1>(recipe_.in, row.bytes, origin.index).values[0];
      reals.values[i] = origin.inside ? value : 0;
      if (!recipe_.by_channel) look_up(i, origin.index);
    }
    return reals;
  }

  __device__ void store(Pack<Real, kCount> reals, std::byte* out) const {
    static_assert(kInFlight == 1, "each load may replace the coefficients");
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      reals.values[i] = normalize(reals.values[i], means_[i], scales_[i]);
    }
    write_reals<Out>(recipe_.out, out, reals);
  }

 private:
  __device__ void look_up(int i, std::uint32_t stored_element) {
    const std::uint32_t entry = recipe_.sharing.divide(stored_element);
    means_[i] = read<Real>(recipe_.means, entry);
    scales_[i] = read<Real>(recipe_.scales, entry);
  }

  Recipe recipe_;
  Pixel pixels_[kCount];
  Real means_[kCount];
  Real scales_[kCount];
};

}  // namespace stoker
