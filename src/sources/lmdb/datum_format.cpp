#include <array>
#include <optional>

#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/lmdb/protobuf.hpp"
#include "sources/lmdb/record_format.hpp"

namespace stoker {
namespace {

struct Datum {
  std::array<std::int32_t, 3> extents{};
  Value data;
  std::int32_t label = 0;
  std::size_t floats = 0;
  bool encoded = false;

  [[nodiscard]] Shape shape() const { return {extents.begin(), extents.end()}; }
};

// The first `room.size() / 4` values of `float_data` go to `room`.
inline Datum parse_datum(Value value, std::span<std::byte> room = {}) {
  using protozero::tag_and_type;
  Datum datum;
  for (auto message = read_message(value); message.next();) {
    switch (message.tag_and_type()) {
      case tag_and_type(DatumField::kChannels, Wire::varint):
      case tag_and_type(DatumField::kHeight, Wire::varint):
      case tag_and_type(DatumField::kWidth, Wire::varint): {
        const std::size_t axis = message.tag() - DatumField::kChannels;
        datum.extents[axis] = message.get_int32();
        break;
      }
      case tag_and_type(DatumField::kData, Wire::length_delimited):
        datum.data = get_bytes(message);
        break;
      case tag_and_type(DatumField::kLabel, Wire::varint):
        datum.label = message.get_int32();
        break;
      case tag_and_type(DatumField::kFloatData, Wire::fixed32):
      case tag_and_type(DatumField::kFloatData, Wire::length_delimited):
        for_each_repeated<float>(message, [&](float element) {
          if (datum.floats < room.size() / 4) store(&room[4 * datum.floats], element);
          ++datum.floats;
        });
        break;
      case tag_and_type(DatumField::kEncoded, Wire::varint):
        datum.encoded = message.get_uint64() != 0;
        break;
      default:
        // A label of another type, as some forks of Caffe write, must not read as 0.
        if (message.tag() <= DatumField::kEncoded) {
          throw protozero::unknown_pbf_wire_type_exception();
        }
        message.skip();
    }
  }
  return datum;
}

DataError not_a_datum(Value value) {
  return data_error(
      "the value is not a Datum like the first record's: it has {} bytes and starts with {}. Leave "
      "it out with {}, or convert the data again.",
      value.size(), in_quotes(as_text(value), 16), Option("key_filter"));
}

// Nothing if it is not one.
inline std::optional<Datum> read_datum(Value value, std::span<std::byte> room = {}) {
  try {
    return parse_datum(value, room);
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

class RawDatums {
 public:
  RawDatums(const Datum& first, const LmdbOptions& options)
      : extents_(first.extents),
        in_floats_(first.data.empty()),
        field_(data_field(in_floats_ ? DType::f32 : DType::u8, first.shape(), options)) {
    if (first.data.size() > size_of(field_)) field_.dtype = options.dtype.value_or(DType::u8);
    bytes_ = size_of(field_);
    if (!matches(first)) throw mismatch(first, {});
  }

  [[nodiscard]] RecordFormat format() const {
    RecordFormat format{{field_, {"label", DType::i64, {}}}, "Caffe Datums", *this};
    if (!in_floats_) format.find_in_place = *this;
    return format;
  }

  void operator()(std::string_view /*key*/, Value value, const RowRefs& to) const {
    const auto datum = read_datum(value, {to[0].claim(0), in_floats_ ? bytes_ : 0});
    if (!datum || !matches(*datum)) {
      return to.fail(0, Fault::bad_row(datum ? mismatch(*datum, value) : not_a_datum(value)));
    }
    if (!in_floats_) to[0].bytes[0] = datum->data.data();
    store<std::int64_t>(to[1].claim(0), datum->label);
  }

  std::optional<SampleInPlace> operator()(Value value) const {
    const auto datum = read_datum(value);
    if (!datum || !matches(*datum)) return std::nullopt;
    return SampleInPlace{datum->data.data(), datum->label};
  }

 private:
  [[nodiscard]] bool matches(const Datum& datum) const {
    const bool sized =
        in_floats_ ? datum.data.empty() && 4 * datum.floats == bytes_ : datum.data.size() == bytes_;
    return sized && datum.extents == extents_ && !datum.encoded;
  }

  [[nodiscard]] DataError mismatch(const Datum& datum, Value value) const {
    const Shape shape(extents_.begin(), extents_.end());
    const auto values = static_cast<std::size_t>(elements_of(field_));
    if (datum.data.empty() && datum.floats == 0) return not_a_datum(value);
    if (datum.encoded) {
      return DataError("the Datum is encoded, but the first record is raw. Store all in one way.");
    }
    if (datum.extents != extents_) {
      return data_error(
          "the Datum has shape {}, but the first record has {}. Store all at one size, or leave it "
          "out with {}.",
          datum.shape(), shape, Option("key_filter"));
    }
    const std::size_t width = datum.data.size() % values == 0 ? datum.data.size() / values : 0;
    const char* hint = width == 4 ? "f32" : width == 8 ? "f64" : width == 2 ? "u16" : nullptr;
    const std::string found = datum.data.empty()
                                  ? formatted("{} values in float_data", datum.floats)
                                  : formatted("{} bytes in its data field", datum.data.size());
    const std::string remedy =
        hint != nullptr ? formatted("If those are wider elements, set {}, perhaps to {}.",
                                    Option("dtype"), hint)
                        : "Check the program that wrote it.";
    return data_error("the Datum declares shape {} ({} values of {}), but has {}. {}", shape,
                      values, field_.dtype, found, remedy);
  }

  std::array<std::int32_t, 3> extents_;
  bool in_floats_;
  Field field_;
  std::size_t bytes_ = 0;
};

RecordFormat encoded_datums(const PictureDecoder& decoder) {
  const auto decode = [decoder](std::string_view /*key*/, Value value, const RowRefs& to) {
    const auto datum = read_datum(value);
    if (!datum) throw not_a_datum(value);
    if (!datum->encoded) {
      throw DataError("the Datum is raw, but the first record is encoded. Store all in one way.");
    }
    decoder.decode(datum->data, to[0].claim(0), to.context().scratch);
    store<std::int64_t>(to[1].claim(0), datum->label);
  };
  const Schema schema = {{"data", DType::u8, decoder.shape()}, {"label", DType::i64, {}}};
  return with_pictures({schema, "Caffe Datums with encoded pictures", decode}, decoder);
}

}  // namespace

std::optional<RecordFormat> datum_format(Value first, const LmdbOptions& options) {
  const auto datum = read_datum(first);
  if (!datum || (datum->data.empty() && datum->floats == 0)) return std::nullopt;
  if (datum->encoded) {
    LmdbOptions own = options;
    if (datum->extents[1] == kVariable && own.shape.empty()) {
      own.pixels = own.pixels.value_or(Pixels::rgb);
    }
    return encoded_datums({datum->data, own});
  }
  return RawDatums(*datum, options).format();
}

}  // namespace stoker
