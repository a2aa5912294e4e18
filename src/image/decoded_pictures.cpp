#include "image/decoded_pictures.hpp"

#include "image/resample.hpp"

namespace stoker {

PictureRef DecodedPictures::add(const PictureRef& ref, const Raster& raster) {
  const bool repeats_grey = raster.channel_stride == 0;
  const std::int32_t channels = repeats_grey ? 1 : raster.channels;
  const std::size_t bytes = raster.element_bytes * channels * raster.box.height * raster.box.width;

  std::unique_lock lock(mutex_);
  const Raster planes =
      Raster::planar(pixels_.take(bytes), raster.box, channels, raster.element_bytes);
  Raster& held = held_.emplace_back(Held{planes, ref}).raster;
  held.channels = raster.channels;
  held.has_indices = raster.has_indices;
  held.may_be_mask = raster.may_be_mask;
  if (repeats_grey) held.channel_stride = 0;
  const PictureRef own{this, std::ssize(held_) - 1};
  lock.unlock();
  copy_pixels(raster, planes);
  return own;
}

Raster DecodedPictures::pixels(const PictureRef& ref, const ChooseBox& choose,
                               Scratch::Frame& /*memory*/) const {
  const Raster& raster = held_[ref.index].raster;
  choose(raster.sides());
  return raster;
}

std::string DecodedPictures::origin(const PictureRef& ref) const {
  const PictureRef& from = held_[ref.index].from;
  return from.store->origin(from);
}

}  // namespace stoker
