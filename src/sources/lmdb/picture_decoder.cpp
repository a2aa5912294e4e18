#include "sources/lmdb/picture_decoder.hpp"

#include "core/messages.hpp"
#include "image/resample.hpp"
#include "sources/lmdb/bitmap.hpp"

namespace stoker {
namespace {

Bitmap decode_any(std::span<const std::byte> file, Scratch& scratch) {
  Scratch::Frame memory(scratch);
  const Raster in = decode_picture(file, {}, Box::all_of, memory);
  if (in.is_narrowed) {
    throw data_error("the picture has 16 bits a channel, and u8 would lose half. Set {}.",
                     Option("pixels"));
  }
  const std::int32_t channels = in.channel_stride == 0 ? 1 : 3;
  Bitmap picture{static_cast<std::size_t>(channels),
                 static_cast<std::size_t>(in.box.height),
                 static_cast<std::size_t>(in.box.width),
                 {}};
  picture.pixels.resize(picture.channels * picture.height * picture.width);
  copy_pixels(in, {reinterpret_cast<std::byte*>(picture.pixels.data()), in.box, channels, 1, 1,
                   std::ptrdiff_t{channels} * in.box.width, channels});
  return picture;
}

bool palette_changes_values(std::span<const std::byte> file, Scratch& scratch) {
  Scratch::Frame memory(scratch);
  const Raster indices = decode_picture(file, {Pixels::stored}, Box::all_of, memory);
  if (!indices.has_indices) return false;
  const Raster grey = decode_picture(file, {Pixels::grey}, Box::all_of, memory);
  for (std::int32_t y = 0; y < grey.box.height; ++y) {
    for (std::int32_t x = 0; x < grey.box.width; ++x) {
      if (*grey.at(0, y, x) != *indices.at(0, y, x)) return true;
    }
  }
  return false;
}

Shape shape_of(const Bitmap& picture) {
  return {static_cast<std::int64_t>(picture.channels), static_cast<std::int64_t>(picture.height),
          static_cast<std::int64_t>(picture.width)};
}

// ITU-R BT.601, in 16-bit fixed point.
std::byte luma(const std::uint8_t* rgb) {
  return std::byte((19595 * rgb[0] + 38470 * rgb[1] + 7471 * rgb[2] + 32768) >> 16);
}

}  // namespace

PictureDecoder::PictureDecoder(std::span<const std::byte> first, const LmdbOptions& options)
    : shape_(options.shape), resizes_(!shape_.empty()), bgr_(options.bgr) {
  if (options.pixels) {
    shape_ = {1, kVariable, kVariable};
    return;
  }
  Scratch scratch;
  if (!resizes_) shape_ = shape_of(decode_any(first, scratch));
  if (shape_.size() != 3 || (shape_[0] != 1 && shape_[0] != 3) || objection_to(DType::u8, shape_)) {
    throw option_error(
        "{} is {}, but pictures need channels x height x width, with 1 or 3 channels and at most "
        "{}.",
        Option("shape"), shape_, readable_bytes(kMaxSampleBytes));
  }
  // One channel is what a mask of classes would be asked for in.
  if (shape_[0] == 1 && picture_kind(as_text(first)) == "a PNG file" &&
      palette_changes_values(first, scratch)) {
    doubt_ = formatted(
        "the first picture has a palette, so its pixels are read as the brightness of their "
        "colours, not as indices. If it is a mask of classes, set {} to stored instead of {}.",
        Option("pixels"), Option("shape"));
  }
}

void PictureDecoder::decode(std::span<const std::byte> file, std::byte* out,
                            Scratch& scratch) const {
  if (shape_[1] == kVariable) return store(out, PictureRef{.file = file});
  Bitmap picture = decode_any(file, scratch);
  const Shape found = shape_of(picture);
  // Grey fits into colour without loss; the reverse has to be asked for.
  if (!resizes_ && (found[0] > shape_[0] || found[1] != shape_[1] || found[2] != shape_[2])) {
    throw data_error(
        "the picture is {}, but the first is {}. Set {} to resize all to one, or {} to keep their "
        "sizes.",
        found, shape_, Option("shape"), Option("pixels"));
  }
  picture = resize(std::move(picture), shape_[1], shape_[2]);

  const std::size_t pixels = picture.height * picture.width;
  if (shape_[0] == 1 && picture.channels == 3) {
    for (std::size_t i = 0; i < pixels; ++i) out[i] = luma(&picture.pixels[3 * i]);
    return;
  }
  for (std::int64_t plane = 0; plane < shape_[0]; ++plane) {
    const std::size_t channel = picture.channels == 1 ? 0 : bgr_ ? 2 - plane : plane;
    for (std::size_t i = 0; i < pixels; ++i) {
      *out++ = std::byte{picture.pixels[i * picture.channels + channel]};
    }
  }
}

}  // namespace stoker
