#pragma once

#include "dataset/internals.hpp"
#include "image/picture_store.hpp"
#include "stoker/transform.hpp"

// The views that decode pictures.
namespace stoker {

/// A field of one shape, made from a field of pictures.
struct PictureCut {
  std::size_t field;
  std::string name;
  Resize resize{};
  Crop crop{};
  int view = 0;  ///< Those with the same number make the same random choices.
};

/// With each field that has cuts replaced by them, in their order. A picture is decoded once for
/// all its cuts, and only as far as they need. A cut that sets no size takes the first picture's,
/// which all must then have. Throws OptionError.
Dataset cut_pictures(const Dataset& data, const std::vector<PictureCut>& cuts);

/// With every field of pictures decoded, at the size of its first. Throws OptionError for a
/// sequence.
Dataset of_one_size(const Dataset& data);

/// Gets a picture that has been decoded whole, and returns what stands for it from then on. It is
/// called from several threads at once.
using OnPicture = std::function<PictureRef(const PictureRef&, const Raster&)>;

/// A source whose readers decode every picture, so that a damaged one makes its row bad.
SourcePtr decoding_all(const SourcePtr& source, OnPicture on_picture = {});

}  // namespace stoker
