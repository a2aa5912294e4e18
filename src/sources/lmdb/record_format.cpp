#include "sources/lmdb/record_format.hpp"

#include <algorithm>
#include <array>

#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/formats.hpp"

namespace stoker {
namespace {

RecordFormat format_of_record(Value first, const LmdbOptions& options) {
  if (options.decoder) {
    return {options.schema, "records for a custom decoder",
            [decoder = options.decoder](std::string_view key, Value value, const RowRefs& to) {
              decoder(key, value, to.claim(1));
            }};
  }
  const Signature found = signature_of(as_text(first).substr(0, 1024));
  if (found.format == Format::picture) {
    const PictureDecoder decoder(first, options);
    const auto decode = [decoder](std::string_view /*key*/, Value value, const RowRefs& to) {
      decoder.decode(value, to[0].claim(0), to.context().scratch);
    };
    if (!options.shape.empty() || options.pixels) {
      return with_pictures({{{"data", DType::u8, decoder.shape()}}, "picture files", decode},
                           decoder);
    }
    throw data_error(
        "the value is a bare {} of {}, not a Datum or TensorProtos. Set {} or {} to read such "
        "pictures without labels, and {} if there are other records; or give a {}.",
        found.what.substr(2), decoder.shape(), Option("pixels"), Option("shape"),
        Option("key_filter"), Option("decoder"));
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

}  // namespace

RecordFormat choose_record_format(Value first, const LmdbOptions& options) {
  RecordFormat format = format_of_record(first, options);
  if (options.pixels && !format.decodes_pictures) {
    throw option_error("{} is for encoded pictures, and the records are {}. Leave it out.",
                       Option("pixels"), format.name);
  }
  if (options.bgr && !format.decodes_pictures && !options.decoder) {
    format.doubt = formatted(
        "{} reorders only pictures that are decoded. These are raw, and keep the order in which "
        "they were stored; Caffe's is blue, green, red.",
        Option("bgr"));
  }
  return format;
}

bool is_bookkeeping(std::string_view key, Value value) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"len", "length", "size", "count", "total", "keys", "nsamples", "numsamples", "numimages",
       "numrecords", "numentries", "numexamples"});
  // Nearly every sample's key ends in a digit, and this is asked of them all.
  if (key.empty() || key.size() > 16 || key.back() <= '9') return false;
  std::string name = lower_case(key);
  std::erase_if(name, [](char letter) { return letter == '_' || letter == '-'; });
  if (std::ranges::count(kNames, name) == 0) return false;
  // Digits, a pickle, a list in JSON or a binary integer. No sample's record starts so.
  const std::string_view text = as_text(value);
  return text.find_first_not_of("0123456789\n") == std::string_view::npos ||
         text.starts_with('\x80') || text.starts_with('[') ||
         ((text.size() == 4 || text.size() == 8) && (text.front() == 0 || text.back() == 0));
}

RecordFormat with_pictures(RecordFormat format, const PictureDecoder& decoder) {
  format.doubt = decoder.doubt();
  format.decodes_pictures = true;
  return format;
}

Field data_field(DType dtype, const Shape& shape, const LmdbOptions& options) {
  if (const auto objection = objection_to(dtype, shape)) {
    throw data_error("{}. Check the program that wrote it.", *objection);
  }
  if (options.shape.empty()) return {"data", dtype, shape};
  return reshaped({"data", dtype, shape}, options.shape);
}

}  // namespace stoker
