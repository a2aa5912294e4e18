#include "image/picture_files.hpp"

#include "core/messages.hpp"
#include "transform/picture_options.hpp"

namespace stoker {

PictureFiles::PictureFiles(const PictureOptions& options, Name name, Read read)
    : style_{options.pixels, options.exif_orientation, options.bgr},
      name_(std::move(name)),
      read_(std::move(read)) {
  if (options.pixels < Pixels::rgb || options.pixels > Pixels::stored) {
    throw option_error("{} is none of rgb, grey and stored. Give one.", Option("pixels"));
  }
  if (options.bgr && options.pixels != Pixels::rgb) {
    throw option_error("{} needs {} to be rgb. Leave one out.", Option("bgr"), Option("pixels"));
  }
}

Field PictureFiles::settle(std::string field, std::int64_t count, const RefAt& ref_at) {
  if (style_.pixels == Pixels::stored) {
    const PictureForm first = form_of_first(count, ref_at);
    channels_ = first.channels;
    element_bytes_ = first.element_bytes;
  } else {
    channels_ = style_.pixels == Pixels::grey ? 1 : 3;
  }
  return {std::move(field),
          element_bytes_ == 1 ? DType::u8 : DType::u16,
          {channels_, kVariable, kVariable}};
}

Raster PictureFiles::pixels(const PictureRef& ref, const ChooseBox& choose,
                            Scratch::Frame& memory) const {
  const auto choose_within_limits = [&](Sides sides) {
    require_short_sides(sides);
    return choose(sides);
  };
  const Raster raster = decode_picture(file(ref, memory), style_, choose_within_limits, memory);
  if (channels_ == 0 || (raster.channels == channels_ && raster.element_bytes == element_bytes_)) {
    return raster;
  }
  throw data_error(
      "the picture has {} channels of {} bits, but the first has {} of {}. Save all alike, or set "
      "{} to rgb or grey.",
      raster.channels, 8 * raster.element_bytes, channels_, 8 * element_bytes_, Option("pixels"));
}

std::span<const std::byte> PictureFiles::rgb_file(const PictureRef& ref,
                                                  Scratch::Frame& memory) const {
  const bool plain = style_.pixels == Pixels::rgb && !style_.exif_orientation && !style_.bgr;
  return plain && ref.resizing == nullptr ? file(ref, memory) : std::span<const std::byte>();
}

}  // namespace stoker
