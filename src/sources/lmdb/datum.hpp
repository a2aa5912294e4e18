#pragma once

#include <protozero/types.hpp>

namespace stoker {

/// The field numbers of Caffe's message `Datum`.
struct DatumField {
  static constexpr protozero::pbf_tag_type kChannels = 1;
  static constexpr protozero::pbf_tag_type kHeight = 2;
  static constexpr protozero::pbf_tag_type kWidth = 3;
  static constexpr protozero::pbf_tag_type kData = 4;
  static constexpr protozero::pbf_tag_type kLabel = 5;
  static constexpr protozero::pbf_tag_type kFloatData = 6;
  static constexpr protozero::pbf_tag_type kEncoded = 7;
};

}  // namespace stoker
