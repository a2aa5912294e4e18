#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "core/huge_pages.hpp"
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

  std::byte* take(std::size_t bytes);

  std::mutex mutex_;
  std::deque<Held> held_;
  std::vector<HugePages> blocks_;
  std::span<std::byte> spare_;
  std::size_t taken_ = 0;
};

}  // namespace stoker
