#pragma once

#include <deque>
#include <mutex>

#include "core/kept_bytes.hpp"
#include "image/picture_store.hpp"

namespace stoker {

/// Decoded pictures in memory.
class DecodedPictures final : public PictureStore {
 public:
  /// Copies `raster`, which is all of the picture `ref`. May be called from several threads at
  /// once, before any is loaded. Throws DeviceError if memory is short.
  PictureRef add(const PictureRef& ref, const Raster& raster);

  Raster pixels(const PictureRef& ref, const ChooseBox& choose,
                Scratch::Frame& memory) const override;
  std::string origin(const PictureRef& ref) const override;

 private:
  struct Held {
    Raster raster;
    PictureRef from;
  };

  std::mutex mutex_;
  std::deque<Held> held_;
  KeptBytes pixels_{"decoded pictures", "Resize them first, cache fewer, or do without."};
};

}  // namespace stoker
