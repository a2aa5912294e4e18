#include "core/fields.hpp"
#include "core/messages.hpp"
#include "io/input_file.hpp"
#include "sources/formats.hpp"
#include "sources/lmdb/protobuf.hpp"
#include "stoker/lmdb.hpp"

namespace stoker {
namespace {

// The field numbers of Caffe's message `BlobProto`. 1 to 4 are the extents of its older form.
enum BlobTag : protozero::pbf_tag_type { kWidth = 4, kData = 5, kShape = 7, kDoubleData = 8 };

struct Blob {
  Shape legacy_extents;
  Shape extents;
  std::vector<double> floats;
  std::vector<double> doubles;
};

Blob parse_blob(std::span<const std::byte> bytes) {
  Blob blob;
  for (auto message = read_message(bytes); message.next();) {
    const protozero::pbf_tag_type tag = message.tag();
    if (tag <= kWidth && message.wire_type() == Wire::varint) {
      blob.legacy_extents.resize(4, 1);
      blob.legacy_extents[tag - 1] = message.get_int32();
    } else if (tag == kData) {
      for_each_repeated<float>(message, [&](float value) { blob.floats.push_back(value); });
    } else if (tag == kDoubleData) {
      for_each_repeated<double>(message, [&](double value) { blob.doubles.push_back(value); });
    } else if (tag == kShape && message.wire_type() == Wire::length_delimited) {
      for (auto shape = message.get_message(); shape.next(1);) {
        for_each_repeated<std::int64_t>(shape,
                                        [&](std::int64_t dim) { blob.extents.push_back(dim); });
      }
    } else {
      message.skip();
    }
  }
  return blob;
}

}  // namespace

std::vector<double> read_caffe_mean(const std::filesystem::path& path) {
  InputFile file(path);
  if (signature_of(file.head()).format != Format::unknown) refuse_format(file, "a Caffe mean file");
  Blob blob;
  try {
    blob = parse_blob(file.whole().bytes);
  } catch (const protozero::exception&) {
    throw data_error(
        "{} is not a whole BlobProto, as a Caffe mean file is. It may be truncated; copy it again.",
        file.name());
  }
  const Shape& shape = blob.legacy_extents.empty() ? blob.extents : blob.legacy_extents;
  std::vector<double>& values = blob.doubles.empty() ? blob.floats : blob.doubles;
  if (objection_to(DType::u8, shape) || elements_of({"", DType::u8, shape}) != std::ssize(values)) {
    throw data_error("{} has {} values, which do not fill its shape, {}. Compute the mean again.",
                     file.name(), values.size(), list_of(shape));
  }
  return std::move(values);
}

}  // namespace stoker
