#include <png.h>

#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <new>

#include "image/codecs.hpp"

namespace stoker {
namespace {

// libpng's simplified interface would apply gamma and blend alpha; this keeps the stored values.
class PngReader {
 public:
  explicit PngReader(std::span<const std::byte> file)
      : left_(file),
        state_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, give_up,
                                      [](png_structp /*state*/, png_const_charp /*warning*/) {})),
        info_(png_create_info_struct(state_)) {}
  ~PngReader() { png_destroy_read_struct(&state_, &info_, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  Raster decode(const Decoding& job) {
    if (info_ == nullptr) throw std::bad_alloc();
    guarded([&] {
      png_set_read_fn(state_, this, read_bytes);
      png_set_keep_unknown_chunks(state_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_read_info(state_, info_);
    });
    const Sides sides =
        checked_sides(png_get_image_height(state_, info_), png_get_image_width(state_, info_));
    const Box wanted = job.choose(sides);
    const bool wide = png_get_bit_depth(state_, info_) > 8;
    const bool indexed = png_get_color_type(state_, info_) == PNG_COLOR_TYPE_PALETTE;
    int passes = 0;
    guarded([&] {
      if (job.stored) {
        png_set_packing(state_);
        png_set_swap(state_);
      } else {
        png_set_expand(state_);
        png_set_strip_alpha(state_);
        png_set_strip_16(state_);
      }
      passes = png_set_interlace_handling(state_);
      png_read_update_info(state_, info_);
    });
    const std::int32_t height = passes > 1 ? sides.height : wanted.bottom();
    Raster raster =
        Raster::interleaved({0, 0, height, sides.width}, png_get_channels(state_, info_),
                            wide && job.stored ? 2 : 1, job.memory);
    raster.has_indices = indexed && job.stored;
    raster.is_narrowed = wide && !job.stored;
    guarded([&] {
      for (std::int32_t line = 0; line < passes * height; ++line) {
        png_read_row(state_, raster.line(line % height), nullptr);
      }
    });
    return raster;
  }

 private:
  [[noreturn]] static void give_up(png_structp state, png_const_charp message) {
    auto& kept = static_cast<PngReader*>(png_get_error_ptr(state))->message_;
    std::snprintf(kept.data(), kept.size(), "%s", message);
    png_longjmp(state, 1);
  }

  static void read_bytes(png_structp state, png_bytep out, std::size_t count) {
    std::span<const std::byte>& left = static_cast<PngReader*>(png_get_io_ptr(state))->left_;
    if (count > left.size()) png_error(state, "it is truncated");
    std::memcpy(out, left.data(), count);
    left = left.subspan(count);
  }

  // `calls` must own nothing that has a destructor.
  template <class Calls>
  void guarded(const Calls& calls) {
    if (setjmp(png_jmpbuf(state_)) == 0) return calls();
    refuse_picture("PNG", message_.data());
  }

  std::span<const std::byte> left_;
  std::array<char, 128> message_{};
  png_structp state_;
  png_infop info_;
};

}  // namespace

Raster decode_png(const Decoding& job) { return PngReader(job.file).decode(job); }

}  // namespace stoker
