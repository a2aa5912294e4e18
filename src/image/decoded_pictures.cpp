#include "image/decoded_pictures.hpp"

#include <algorithm>

#include "core/machine.hpp"
#include "core/messages.hpp"
#include "image/resample.hpp"

namespace stoker {

PictureRef DecodedPictures::add(const PictureRef& ref, const Raster& raster) {
  const bool repeats_grey = raster.channel_stride == 0;
  const std::int32_t channels = repeats_grey ? 1 : raster.channels;
  const std::size_t bytes = raster.element_bytes * channels * raster.box.height * raster.box.width;

  std::unique_lock lock(mutex_);
  const Raster planes = Raster::planar(take(bytes), raster.box, channels, raster.element_bytes);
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

std::byte* DecodedPictures::take(std::size_t bytes) {
  constexpr std::size_t kLargestBlock = std::size_t{64} << 20;
  bytes = round_up(bytes, sizeof(std::uint16_t));
  if (bytes > spare_.size()) {
    const std::size_t size = std::max(bytes, std::clamp(taken_, kHugePage, kLargestBlock));
    const std::size_t available = host_memory_available();
    // A block may still be empty while other threads fill the last.
    blocks_.push_back(2 * size <= available ? allocate_huge_pages(size) : nullptr);
    if (!blocks_.back()) {
      throw DeviceError(formatted(
          "cache: {} decoded pictures take {}, and only {} of memory is left. Resize them first, "
          "cache fewer, or do without.",
          held_.size(), readable_bytes(taken_), readable_bytes(available)));
    }
    spare_ = {blocks_.back().get(), size};
  }
  taken_ += bytes;
  return std::exchange(spare_, spare_.subspan(bytes)).data();
}

Raster DecodedPictures::pixels(const PictureRef& ref, const ChooseBox& choose,
                               Scratch::Frame& /*memory*/) const {
  const Raster& raster = held_[ref.index].raster;
  choose({raster.box.height, raster.box.width});
  return raster;
}

std::string DecodedPictures::origin(const PictureRef& ref) const {
  const PictureRef& from = held_[ref.index].from;
  return from.store->origin(from);
}

}  // namespace stoker
