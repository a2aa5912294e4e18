#include "image/picture_store.hpp"

#include <algorithm>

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

PictureForm form_of_first(std::int64_t count, const RefAt& ref_at) {
  constexpr std::int64_t kMostTries = 100;
  std::exception_ptr first_error;
  Scratch scratch;
  for (std::int64_t index = 0; index < std::min(count, kMostTries); ++index) {
    Scratch::Frame memory(scratch);
    Sides sides;
    const auto corner = [&](Sides found) {
      sides = found;
      return Box{0, 0, 1, 1};
    };
    try {
      const Raster raster = load_picture(ref_at(index), corner, memory);
      return {sides, raster.channels, raster.element_bytes};
    } catch (const DataError& error) {
      if (!blames_the_row(error)) throw;
      if (!first_error) first_error = std::current_exception();
    }
  }
  if (first_error) std::rethrow_exception(first_error);
  throw DataError("there are no pictures to take a size from. Choose some.");
}

}  // namespace stoker
