#include "image/picture_store.hpp"

#include "core/fault.hpp"
#include "core/messages.hpp"
#include "image/resample.hpp"
#include "transform/picture_options.hpp"

namespace stoker {
namespace {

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
  return resampled(stored, cut, memory);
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
  return resampled(all, {all.box, all.sides(), all.box}, memory);
}

}  // namespace stoker
