#include "image/picture_store.hpp"

#include "core/fault.hpp"
#include "core/messages.hpp"
#include "image/resample.hpp"
#include "transform/picture_options.hpp"

namespace stoker {
namespace {

Raster planes_of(const Raster& in, const Cut& cut, Scratch::Frame& memory) {
  auto* const start =
      memory.take<std::byte>(in.element_bytes * in.channels * cut.window.height * cut.window.width);
  resample(in, cut, start, memory.scratch());
  Raster out = Raster::planar(start, cut.window, in.channels, in.element_bytes);
  out.has_indices = in.has_indices;
  out.may_be_mask = in.may_be_mask;
  return out;
}

Raster load_resized(const PictureRef& ref, const ChooseBox& choose, Scratch::Frame& memory) {
  Cut cut;
  const auto choose_stored = [&](Sides stored) {
    const Sides sides = ref.resizing->sides_for(stored);
    require_short_sides(sides);
    cut = {Box::all_of(stored), sides, choose(checked_sides(sides.height, sides.width)),
           ref.resizing->filter, ref.resizing->spares_masks};
    return cut.needed();
  };
  const Raster stored = ref.store->pixels(ref, std::ref(choose_stored), memory);
  return planes_of(stored, cut, memory);
}

}  // namespace

Raster load_picture(const PictureRef& ref, const ChooseBox& choose, Scratch::Frame& memory) try {
  if (ref.resizing != nullptr) return load_resized(ref, choose, memory);
  return ref.store->pixels(ref, choose, memory);
} catch (const DataError& error) {
  if (!blames_the_row(error)) throw;
  throw data_error("{}: {}", ref.store->origin(ref), error);
} catch (const OptionError& error) {
  throw option_error("{}: {}", ref.store->origin(ref), error);
}

Raster load_planes(const PictureRef& ref, Scratch::Frame& memory) {
  const Raster all = load_picture(ref, Box::all_of, memory);
  return planes_of(all, {all.box, {all.box.height, all.box.width}, all.box}, memory);
}

}  // namespace stoker
