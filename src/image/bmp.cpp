#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "core/elements.hpp"
#include "image/codecs.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#include <stb_image.h>

namespace stoker {
namespace {

// stb_image makes up zeros past the end of a file, so this notes whether it got there.
struct BmpBytes {
  std::span<const std::byte> left;
  bool ran_out = false;

  static int read(void* self, char* out, int wanted) {
    auto& bytes = *static_cast<BmpBytes*>(self);
    const std::size_t count = std::min<std::size_t>(wanted, bytes.left.size());
    std::memcpy(out, bytes.left.data(), count);
    bytes.left = bytes.left.subspan(count);
    bytes.ran_out |= count == 0;
    return static_cast<int>(count);
  }
  static void skip(void* self, int count) {
    auto& left = static_cast<BmpBytes*>(self)->left;
    left = left.subspan(std::min<std::size_t>(count, left.size()));
  }
  static int has_ended(void* self) { return static_cast<BmpBytes*>(self)->left.empty() ? 1 : 0; }
};

// What stb_image does not tell. The oldest header, of 12 bytes, is left out.
struct BmpHeader {
  static constexpr std::size_t kLeastBytes = 54;

  explicit BmpHeader(const std::byte* file)
      : pixels(load<std::uint32_t>(file + 10)),
        palette(14 + std::size_t{load<std::uint32_t>(file + 14)}),
        sides(checked_sides(std::abs(std::int64_t{load<std::int32_t>(file + 22)}),
                            load<std::int32_t>(file + 18))),
        bits(load<std::uint16_t>(file + 28)),
        has_masks(load<std::uint32_t>(file + 30) == 3) {}

  std::size_t pixels;
  std::size_t palette;
  Sides sides;
  std::size_t bits;
  bool has_masks;
};

// A copy with all 256 colours, since stb_image leaves those that a file lacks uninitialised. With
// `stored`, each is its own number.
std::span<const std::byte> with_full_palette(const Decoding& job, const BmpHeader& header) {
  constexpr std::size_t kPaletteBytes = 1024;
  const std::span<const std::byte> pixels = job.file.subspan(header.pixels);
  const std::size_t size = header.palette + kPaletteBytes + pixels.size();
  auto* const copy = job.memory.take<std::byte>(size);
  std::byte* const palette = copy + header.palette;
  std::memset(palette, 0, kPaletteBytes);
  std::memcpy(copy, job.file.data(), std::min(header.pixels, header.palette + kPaletteBytes));
  for (std::size_t i = 0; i < kPaletteBytes && job.stored; ++i) palette[i] = std::byte(i / 4);
  std::ranges::copy(pixels, palette + kPaletteBytes);
  store(copy + 10, static_cast<std::uint32_t>(header.palette + kPaletteBytes));
  return {copy, size};
}

}  // namespace

Raster decode_bmp(const Decoding& job) {
  if (job.file.size() < BmpHeader::kLeastBytes) refuse_picture("BMP", "it is truncated");
  if (load<std::uint32_t>(&job.file[14]) < 40) refuse_picture("BMP", "its header is OS/2's");
  const BmpHeader header(job.file.data());
  const Sides sides = header.sides;
  if (header.palette > header.pixels || header.pixels > job.file.size() ||
      header.bits * sides.height * sides.width / 8 > job.file.size() - header.pixels) {
    refuse_picture("BMP", "it is truncated or compressed");
  }
  job.choose(sides);

  const bool indexed = header.bits <= 8;
  BmpBytes bytes{indexed ? with_full_palette(job, header) : job.file};
  const stbi_io_callbacks callbacks{BmpBytes::read, BmpBytes::skip, BmpBytes::has_ended};
  int width = 0;
  int height = 0;
  int channels = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_callbacks(&callbacks, &bytes, &width, &height, &channels, 4), stbi_image_free);
  if (!pixels) refuse_picture("BMP", stbi_failure_reason());
  if (bytes.ran_out) refuse_picture("BMP", "it is truncated");
  Raster raster = Raster::interleaved(Box::all_of({height, width}), 4, 1, job.memory);
  std::memcpy(raster.start, pixels.get(), raster.row_stride * height);
  raster.has_indices = indexed && job.stored;
  raster.channels = raster.has_indices ? 1 : header.has_masks ? channels : 3;
  return raster;
}

}  // namespace stoker
