
#include "core/fields.hpp"
#include "core/messages.hpp"
#include "image/pictures.hpp"

namespace stoker {
namespace {

constexpr std::size_t kMaxPixels = std::size_t{1} << 26;

Bitmap decode_any(std::span<const std::byte> file) {
  if (as_text(file).starts_with(kJpegSignature)) return decode_jpeg(file);
  if (as_text(file).starts_with(kPngSignature)) return decode_png(file);
  throw data_error(
      "expected a JPEG or PNG file, but found {} bytes that start with {}. Leave the record out "
      "with {}, or give a {}.",
      file.size(), in_quotes(as_text(file), 16), Option("key_filter"), Option("decoder"));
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

void check_picture_size(std::size_t height, std::size_t width) {
  if (height * width <= kMaxPixels) return;
  throw data_error(
      "the picture has {}x{} pixels, and the limit is {}. Shrink it, or leave it out with {}.",
      height, width, kMaxPixels, Option("key_filter"));
}

PictureDecoder::PictureDecoder(std::span<const std::byte> first, Shape shape, bool bgr)
    : shape_(std::move(shape)), resizes_(!shape_.empty()), bgr_(bgr) {
  if (!resizes_) shape_ = shape_of(decode_any(first));
  if (shape_.size() != 3 || (shape_[0] != 1 && shape_[0] != 3) || objection_to(DType::u8, shape_)) {
    throw option_error(
        "{} is {}, but pictures need channels x height x width, with 1 or 3 channels and at most "
        "{}.",
        Option("shape"), shape_, readable_bytes(kMaxSampleBytes));
  }
  // One channel is what a mask of classes would be asked for in.
  if (shape_[0] == 1 && as_text(first).starts_with(kPngSignature) &&
      decode_png(first).from_palette) {
    doubt_ = formatted(
        "the first picture has a palette, so its pixels are read as the brightness of their "
        "colours, not as indices. If it is a mask of classes, save it as a grey PNG, or give a {}.",
        Option("decoder"));
  }
}

void PictureDecoder::decode(std::span<const std::byte> file, std::byte* out) const {
  Bitmap picture = decode_any(file);
  const Shape found = shape_of(picture);
  // Grey fits into colour without loss; the reverse has to be asked for.
  if (!resizes_ && (found[0] > shape_[0] || found[1] != shape_[1] || found[2] != shape_[2])) {
    throw data_error("the picture is {}, but the first is {}. Set {} to resize all to one.", found,
                     shape_, Option("shape"));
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
