#pragma once

#include "core/row_source.hpp"
#include "image/picture_store.hpp"

namespace stoker {

/// Of the pictures that a user's function sets. They lie in the Arena of the read, and so last only
/// as long as its sequences.
class OwnPictures final : public PictureStore {
 public:
  /// `source` names their origins, and must outlive it.
  explicit OwnPictures(const RowSource& source) : source_(source) {}

  [[nodiscard]] PictureRef refer_to(const Raster& picture, std::int64_t row, Arena& arena) const {
    std::byte* const kept = arena.take(sizeof picture);
    store(kept, picture);
    return {this, row, {kept, sizeof picture}};
  }

  Raster pixels(const PictureRef& ref, const ChooseBox& choose,
                Scratch::Frame& /*memory*/) const override {
    const auto picture = load<Raster>(ref.file.data());
    choose(picture.sides());
    return picture;
  }
  std::string origin(const PictureRef& ref) const override { return source_.origin(ref.index); }

 private:
  const RowSource& source_;
};

}  // namespace stoker
