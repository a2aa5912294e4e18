#pragma once

#include <functional>
#include <string>

#include "core/elements.hpp"
#include "core/fields.hpp"
#include "image/decode.hpp"

namespace stoker {

class PictureStore;

/// What a row of a field of pictures holds. Views move it like any other bytes, and nothing
/// is read or decoded until `load_picture`. It is valid for as long as the source that gave it.
struct PictureRef {
  const PictureStore* store = nullptr;
  std::int64_t index = 0;
  std::span<const std::byte> file{};   ///< If that is in memory.
  const Resizing* resizing = nullptr;  ///< By the short side, to be done on loading.
};
static_assert(sizeof(PictureRef) == kPictureRefBytes);

/// Threading: any number of threads at once.
class PictureStore {
 public:
  virtual ~PictureStore() = default;

  /// Calls `choose` once, and returns at least that box.
  [[nodiscard]] virtual Raster pixels(const PictureRef& ref, const ChooseBox& choose,
                                      Scratch::Frame& memory) const = 0;
  /// A file whose pixels as RGB are those, or nothing.
  [[nodiscard]] virtual std::span<const std::byte> rgb_file(const PictureRef& /*ref*/,
                                                            Scratch::Frame& /*memory*/) const {
    return {};
  }
  [[nodiscard]] virtual std::string origin(const PictureRef& ref) const = 0;
};

/// At least the box that is chosen, in `memory`, which must be the latest frame.
/// Errors: those of the store and of `choose`, with the picture's origin.
Raster load_picture(const PictureRef& ref, const ChooseBox& choose, Scratch::Frame& memory);

/// All of it, as planes.
Raster load_planes(const PictureRef& ref, Scratch::Frame& memory);

struct PictureForm {
  Sides sides;
  std::int32_t channels;
  std::size_t element_bytes;
};

using RefAt = std::function<PictureRef(std::int64_t index)>;

/// Of the first of `count` pictures that is not bad, from decoding a corner. Throws the first one's
/// error if many are.
PictureForm form_of_first(std::int64_t count, const RefAt& ref_at);

}  // namespace stoker
