#include "sources/lmdb/record_format.hpp"

#include "core/messages.hpp"
#include "image/pictures.hpp"
#include "sources/formats.hpp"

namespace stoker {

RecordFormat choose_record_format(Value first, const LmdbOptions& options) {
  if (options.decoder) {
    return {options.schema, "records for a custom decoder",
            [decoder = options.decoder](std::string_view key, Value value, const RowRefs& to) {
              decoder(key, value, to.claim(1));
            }};
  }
  const Signature found = signature_of(as_text(first).substr(0, 1024));
  if (found.format == Format::jpeg || found.format == Format::png) {
    const PictureDecoder decoder(first, options.shape, options.bgr);
    const auto decode = [decoder](std::string_view /*key*/, Value value, const RowRefs& to) {
      decoder.decode(value, to[0].claim(0));
    };
    if (!options.shape.empty())
      return {{{"data", DType::u8, options.shape}}, "picture files", decode};
    throw data_error(
        "the value is a bare {} of {}, not a Datum or TensorProtos. Set {} to read such pictures "
        "without labels, and {} if there are other records; or give a {}.",
        found.what.substr(2), decoder.shape(), Option("shape"), Option("key_filter"),
        Option("decoder"));
  }
  if (found.format == Format::pickle) {
    throw data_error(
        "the values are Python pickles, which only Python can read. Save their data as Datums or "
        "as npz, or give a {}.",
        Option("decoder"));
  }
  if (auto format = datum_format(first, options)) return *format;
  if (auto format = tensor_protos_format(first, options)) return *format;
  throw data_error(
      "the value is neither a Datum nor TensorProtos: it has {} bytes, starts with {} and seems to "
      "be {}. Give a {}, or leave such records out with {}.",
      first.size(), in_quotes(as_text(first), 16), found.what, Option("decoder"),
      Option("key_filter"));
}

Field data_field(DType dtype, const Shape& shape, const LmdbOptions& options) {
  if (const auto objection = objection_to(dtype, shape)) {
    throw data_error("{}. Check the program that wrote it.", *objection);
  }
  if (options.shape.empty()) return {"data", dtype, shape};
  return reshaped({"data", dtype, shape}, options.shape);
}

}  // namespace stoker
