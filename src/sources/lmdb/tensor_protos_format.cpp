#include <algorithm>
#include <array>
#include <utility>

#include "core/messages.hpp"
#include "sources/lmdb/protobuf.hpp"
#include "sources/lmdb/record_format.hpp"

namespace stoker {
namespace {

// The field numbers of Caffe2's message `TensorProto`.
enum Tag : protozero::pbf_tag_type {
  kDims = 1,
  kType = 2,
  kFloats = 3,
  kInt32s = 4,
  kBytes = 5,
  kStrings = 6,
  kDoubles = 9,
  kInt64s = 10,
};

constexpr std::int64_t kStringType = 4;

struct TensorType {
  std::int64_t code;
  DType dtype;
  Tag stored_in;
};

constexpr auto kTensorTypes = std::to_array<TensorType>({{1, DType::f32, kFloats},
                                                         {2, DType::i32, kInt32s},
                                                         {3, DType::u8, kBytes},
                                                         {5, DType::u8, kInt32s},
                                                         {6, DType::u8, kInt32s},
                                                         {7, DType::i8, kInt32s},
                                                         {8, DType::u16, kInt32s},
                                                         {9, DType::i16, kInt32s},
                                                         {10, DType::i64, kInt64s},
                                                         {12, DType::f16, kInt32s},
                                                         {13, DType::f64, kDoubles}});

struct TensorHeader {
  std::int64_t type = 1;
  std::array<std::int64_t, kMaxDimensions> dims{};
  std::size_t rank = 0;

  [[nodiscard]] Shape shape() const { return {dims.begin(), dims.begin() + rank}; }
  bool operator==(const TensorHeader&) const = default;
};

TensorHeader header_of(Value tensor) {
  TensorHeader header;
  for (auto message = read_message(tensor); message.next();) {
    if (message.tag() == kDims) {
      for_each_repeated<std::int64_t>(message, [&](std::int64_t extent) {
        if (header.rank == header.dims.size()) throw protozero::invalid_length_exception();
        header.dims[header.rank++] = extent;
      });
    } else if (message.tag() == kType && message.wire_type() == Wire::varint) {
      header.type = message.get_int64();
    } else {
      message.skip();
    }
  }
  return header;
}

template <class Use>
void for_each_tensor(Value value, const Use& use) {
  for (auto message = read_message(value); message.next();) {
    if (message.tag() != 1 || message.wire_type() != Wire::length_delimited) {
      throw protozero::invalid_tag_exception();
    }
    use(get_bytes(message));
  }
}

// The picture file that a tensor of strings holds.
Value picture_in(Value tensor) {
  Value file;
  std::size_t count = 0;
  for (auto message = read_message(tensor); message.next(kStrings, Wire::length_delimited);
       ++count) {
    file = get_bytes(message);
  }
  if (count == 1) return file;
  throw data_error(
      "tensor 0 holds {} strings, not one picture file. Leave it out with {}, or give a {}.", count,
      Option("key_filter"), Option("decoder"));
}

class TensorProtos {
 public:
  TensorProtos(std::vector<TensorHeader> headers, std::optional<PictureDecoder> pictures,
               const LmdbOptions& options)
      : headers_(std::move(headers)), pictures_(std::move(pictures)) {
    for (const TensorHeader& header : headers_) {
      if (pictures_ && schema.empty()) {
        stored_in_.push_back(kStrings);
        schema.push_back({"data", DType::u8, pictures_->shape()});
        continue;
      }
      const auto* type = std::ranges::find(kTensorTypes, header.type, &TensorType::code);
      if (type == kTensorTypes.end()) {
        throw data_error("tensor {} is of Caffe2's type {}, which is not numeric. Give a {}.",
                         schema.size(), header.type, Option("decoder"));
      }
      stored_in_.push_back(type->stored_in);
      Field field =
          data_field(type->dtype, header.shape(), schema.empty() ? options : LmdbOptions{});
      if (schema.size() == 1) {
        field = {"label", is_integer(field.dtype) ? DType::i64 : field.dtype,
                 elements_of(field) == 1 ? Shape{} : field.shape};
      } else if (schema.size() > 1) {
        field.name = formatted("tensor{}", schema.size());
      }
      schema.push_back(field);
    }
  }

  void operator()(std::string_view /*key*/, Value value, const RowRefs& to) const {
    std::size_t count = 0;
    try {
      for_each_tensor(value, [&](Value tensor) {
        if (count < schema.size()) decode_tensor(count, tensor, to);
        ++count;
      });
    } catch (const protozero::exception&) {
      count = 0;
    }
    if (count == schema.size()) return;
    throw data_error(
        "the value holds {} whole tensors, but the first record has {}. Leave it out with {}, or "
        "convert the data again.",
        count, schema.size(), Option("key_filter"));
  }

  Schema schema;

 private:
  void decode_tensor(std::size_t field, Value tensor, const RowRefs& to) const {
    if (pictures_ && field == 0) {
      return pictures_->decode(picture_in(tensor), to[0].claim(0), to.context().scratch);
    }
    const TensorHeader header = header_of(tensor);
    const TensorHeader& expected = headers_[field];
    if (header != expected) {
      throw data_error(
          "tensor {} has type {} and shape {}, but in the first record type {} and shape {}. Store "
          "all at one size.",
          field, header.type, header.shape(), expected.type, expected.shape());
    }
    const std::int64_t count = read_values(field, tensor, to);
    if (count != elements_of(schema[field])) {
      throw data_error("tensor {} has shape {} but {} values. Check the program that wrote it.",
                       field, header.shape(), count);
    }
  }

  [[nodiscard]] std::int64_t read_values(std::size_t field, Value tensor, const RowRefs& to) const {
    const Tag tag = stored_in_[field];
    const DType dtype = schema[field].dtype;
    const std::int64_t room = elements_of(schema[field]);
    std::byte* const out = to[field].claim(0);
    std::int64_t count = 0;  // also of those that there is no room for
    const auto add = [&](auto value) {
      if (count < room) store(out + count * sizeof value, value);
      ++count;
    };
    const auto add_integer = [&](std::int64_t value) {
      visit_dtype(dtype, [&]<class T>(T) {
        using Stored = std::conditional_t<std::is_integral_v<T>, T, std::uint16_t>;  // f16's bits
        if (std::in_range<Stored>(value)) return add(static_cast<Stored>(value));
        throw data_error("a tensor of {} holds {}. Check the program that wrote it.", dtype, value);
      });
    };
    Value bytes;
    for (auto message = read_message(tensor); message.next(tag);) {
      if (tag == kFloats) {
        for_each_repeated<float>(message, add);
      } else if (tag == kDoubles) {
        for_each_repeated<double>(message, add);
      } else if (tag != kBytes) {
        for_each_repeated<std::int64_t>(message, add_integer);
      } else if (message.wire_type() == Wire::length_delimited) {
        bytes = get_bytes(message);
      } else {
        throw protozero::unknown_pbf_wire_type_exception();
      }
    }
    if (tag == kBytes && dtype == DType::u8) {
      to[field].bytes[0] = bytes.data();
      return std::ssize(bytes);
    }
    for (const std::byte byte : bytes) add_integer(static_cast<std::int64_t>(byte));
    return count;
  }

  std::vector<TensorHeader> headers_;
  std::optional<PictureDecoder> pictures_;  // if the first tensor holds a file
  std::vector<Tag> stored_in_;
};

}  // namespace

std::optional<RecordFormat> tensor_protos_format(Value first, const LmdbOptions& options) {
  std::vector<TensorHeader> headers;
  Value first_tensor;
  const auto add = [&](Value tensor) {
    if (headers.empty()) first_tensor = tensor;
    if (headers.size() == kMaxFields) throw protozero::invalid_length_exception();
    headers.push_back(header_of(tensor));
  };
  if (error_of([&] { for_each_tensor(first, add); }) || headers.empty()) return std::nullopt;
  if (headers[0].type == kStringType) {
    const PictureDecoder pictures(picture_in(first_tensor), options);
    const TensorProtos decode(std::move(headers), pictures, options);
    return with_pictures({decode.schema, "Caffe2 TensorProtos with encoded pictures", decode},
                         pictures);
  }
  const TensorProtos decode(std::move(headers), std::nullopt, options);
  return RecordFormat{decode.schema, "Caffe2 TensorProtos", decode};
}

}  // namespace stoker
