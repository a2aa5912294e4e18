#include "sources/lmdb/picture_decoder.hpp"

#include "core/messages.hpp"
#include "core/text.hpp"
#include "image/resample.hpp"

namespace stoker {
namespace {

// Grey has one channel, and colour three.
Raster decode_bytes(std::span<const std::byte> file, bool bgr, Scratch::Frame& memory) {
  Raster picture = decode_picture(file, {.bgr = bgr}, Box::all_of, memory);
  if (picture.is_narrowed) {
    throw data_error("the picture has 16 bits a channel, and u8 would lose half. Set {}.",
                     Option("pixels"));
  }
  if (picture.channel_stride == 0) picture.channels = 1;
  return picture;
}

Shape shape_of(const Raster& picture) {
  return {picture.channels, picture.box.height, picture.box.width};
}

// Unlike Resize, it shrinks the height first. That rounds otherwise, and its bytes are released.
Raster resized_height_first(Raster picture, Sides sides, Scratch::Frame& memory) {
  const auto resize_to = [&](Sides next) {
    return resampled(picture, {picture.box, next, Box::all_of(next), Filter::bilinear}, memory);
  };
  if (sides.height < picture.box.height) picture = resize_to({sides.height, picture.box.width});
  return resize_to(sides);
}

bool palette_changes_values(std::span<const std::byte> file, Scratch::Frame& memory) {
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

}  // namespace

PictureDecoder::PictureDecoder(std::span<const std::byte> first, const LmdbOptions& options)
    : shape_(options.shape), resizes_(!shape_.empty()), bgr_(options.bgr) {
  if (options.pixels) {
    shape_ = {1, kVariable, kVariable};
    return;
  }
  Scratch scratch;
  Scratch::Frame memory(scratch);
  if (!resizes_) shape_ = shape_of(decode_bytes(first, bgr_, memory));
  if (shape_.size() != 3 || (shape_[0] != 1 && shape_[0] != 3) || objection_to(DType::u8, shape_)) {
    throw option_error(
        "{} is {}, but pictures need channels x height x width, with 1 or 3 channels and at most "
        "{}.",
        Option("shape"), shape_, readable_bytes(kMaxSampleBytes));
  }
  // One channel is what a mask of classes would be asked for in.
  if (shape_[0] == 1 && picture_kind(as_text(first)) == "a PNG file" &&
      palette_changes_values(first, memory)) {
    doubt_ = formatted(
        "the first picture has a palette, so its pixels are read as the brightness of their "
        "colours, not as indices. If it is a mask of classes, set {} to stored instead of {}.",
        Option("pixels"), Option("shape"));
  }
}

void PictureDecoder::decode(std::span<const std::byte> file, std::byte* out,
                            Scratch& scratch) const {
  if (shape_[1] == kVariable) return store(out, PictureRef{.file = file});
  Scratch::Frame memory(scratch);
  Raster picture = decode_bytes(file, bgr_ && shape_[0] == 3, memory);
  const Shape found = shape_of(picture);
  // Grey fits into colour without loss; the reverse has to be asked for.
  if (!resizes_ && (found[0] > shape_[0] || found[1] != shape_[1] || found[2] != shape_[2])) {
    throw data_error(
        "the picture is {}, but the first is {}. Set {} to resize all to one, or {} to keep their "
        "sizes.",
        found, shape_, Option("shape"), Option("pixels"));
  }
  const Sides sides{static_cast<std::int32_t>(shape_[1]), static_cast<std::int32_t>(shape_[2])};
  if (picture.sides() != sides) picture = resized_height_first(picture, sides, memory);
  const Raster planes = Raster::planar(out, picture.box, static_cast<std::int32_t>(shape_[0]), 1);
  if (picture.channels > planes.channels) picture = brightness_of(picture, memory);
  if (picture.channels < planes.channels) picture.channel_stride = 0;
  copy_pixels(picture, planes);
}

}  // namespace stoker
