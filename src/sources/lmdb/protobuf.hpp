#pragma once

#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/elements.hpp"

namespace stoker {

using Wire = protozero::pbf_wire_type;

/// The field numbers of Caffe's message `Datum`.
struct DatumField {
  enum : protozero::pbf_tag_type {
    kChannels = 1,
    kHeight,
    kWidth,
    kData,
    kLabel,
    kFloatData,
    kEncoded
  };
};

inline protozero::pbf_reader read_message(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::span<const std::byte> get_bytes(protozero::pbf_reader& message) {
  const protozero::data_view view = message.get_view();
  return {reinterpret_cast<const std::byte*>(view.data()), view.size()};
}

/// Calls `use` with each value of the current repeated field, packed or not. Integers come as
/// int64. Throws protozero::exception if the field is of another type.
template <class T, class Use>
void for_each_repeated(protozero::pbf_reader& message, const Use& use) {
  if (message.wire_type() == Wire::length_delimited) {
    if constexpr (std::is_integral_v<T>) {
      for (const std::int64_t value : message.get_packed_int64()) use(value);
    } else {
      const std::span<const std::byte> bytes = get_bytes(message);
      if (bytes.size() % sizeof(T) != 0) throw protozero::invalid_length_exception();
      for (std::size_t at = 0; at < bytes.size(); at += sizeof(T)) use(load<T>(&bytes[at]));
    }
  } else if constexpr (std::is_integral_v<T>) {
    if (message.wire_type() != Wire::varint) throw protozero::unknown_pbf_wire_type_exception();
    use(message.get_int64());
  } else if (message.wire_type() == (sizeof(T) == 4 ? Wire::fixed32 : Wire::fixed64)) {
    use(static_cast<T>(sizeof(T) == 4 ? message.get_float() : message.get_double()));
  } else {
    throw protozero::unknown_pbf_wire_type_exception();
  }
}

}  // namespace stoker
