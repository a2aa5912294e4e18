#include <algorithm>
#include <cstring>

#include "core/messages.hpp"
#include "dataset/sample_frame.hpp"
#include "image/picture_store.hpp"

namespace stoker {
namespace {

[[noreturn]] void refuse_dtype(const Field& field, DType asked) {
  throw option_error("the field {} is {}, but was used as {}. Use the type that it has.",
                     in_quotes(field.name), field.dtype, asked);
}

[[noreturn]] void refuse_unset(const Field& field) {
  throw option_error("the field {} has not been set. Call set for every field that you declare.",
                     in_quotes(field.name));
}

Schema fields_in(const auto& entries) {
  Schema schema;
  for (const auto& entry : entries) schema.push_back(*entry.field);
  return schema;
}

// With any pictures decoded.
template <class Entry>
std::span<Entry> decoded(std::span<Entry> entries) {
  for (Entry& entry : entries) {
    if (entry.decoder != nullptr) entry.decoder->decode(entry);
  }
  return entries;
}

}  // namespace

struct Sample::Values {
  explicit Values(std::span<const Entry> others) : schema(fields_in(others)), row(schema, 1) {
    for (const Entry& other : others) {
      std::byte* const bytes = row.columns().at(entries.size(), 0);
      if (other.is_set) std::memcpy(bytes, other.bytes, other.size);
      entries.push_back({&schema[entries.size()], bytes, other.size, other.is_set, nullptr});
    }
  }

  Schema schema;
  RowBuffer row;
  std::vector<Entry> entries;
};

Sample::Sample(std::span<Entry> entries) : entries_(entries) {}

Sample::Sample(const Sample& other)
    : values_(std::make_unique<Values>(decoded(other.entries_))), entries_(values_->entries) {}

Sample::~Sample() = default;

Sample& Sample::operator=(const Sample& other) {
  if (this == &other) return *this;
  if (values_) {
    values_ = std::make_unique<Values>(decoded(other.entries_));
    entries_ = values_->entries;
    return *this;
  }
  for (Entry& own : entries_) {
    for (Entry& given : other.entries_) {
      if (!given.is_set || given.field->name != own.field->name) continue;
      decoded<Entry>({&given, 1});
      if (*given.field != *own.field) {
        throw option_error("the field {} cannot take the values of {}. Set it yourself.",
                           *own.field, *given.field);
      }
      std::memcpy(own.bytes, given.bytes, own.size);
      own.is_set = true;
    }
  }
  return *this;
}

Sample::Entry& Sample::entry_of(std::string_view field) const {
  for (Entry& entry : entries_) {
    if (entry.field->name == field) return decoded<Entry>({&entry, 1})[0];
  }
  throw option_error("the sample has no field {}. It has {}.", in_quotes(field),
                     entries_.empty() ? "none" : list_of(fields_in(entries_)));
}

std::span<std::byte> Sample::bytes_to_get(std::string_view field, DType dtype) const {
  const Entry& entry = entry_of(field);
  if (dtype != entry.field->dtype) refuse_dtype(*entry.field, dtype);
  if (!entry.is_set) refuse_unset(*entry.field);
  return {entry.bytes, entry.size};
}

std::span<std::byte> Sample::bytes_to_set(std::string_view field, DType dtype,
                                          std::span<const std::int64_t> shape) {
  Entry& entry = entry_of(field);
  if (dtype != entry.field->dtype) refuse_dtype(*entry.field, dtype);
  if (!shape.empty() && !std::ranges::equal(shape, entry.field->shape)) {
    throw option_error(
        "the field {} was set with the shape {}. Give the shape that it has, or none.",
        *entry.field, Shape(shape.begin(), shape.end()));
  }
  // What is left unwritten would otherwise be of whichever row this thread had before.
  if (!entry.is_set) std::memset(entry.bytes, 0, entry.size);
  entry.is_set = true;
  return {entry.bytes, entry.size};
}

const Shape& Sample::shape(std::string_view field) const& { return entry_of(field).field->shape; }

SampleFrame::SampleFrame(const Schema& schema)
    : schema_(schema), sample_({entries_.data(), schema.size()}) {
  if (std::ranges::any_of(schema, is_variable)) shapes_ = schema;
  for (std::size_t i = 0; i < schema.size(); ++i) {
    entries_[i] = {shapes_.empty() ? &schema[i] : &shapes_[i], nullptr, held_bytes(schema[i]),
                   false, nullptr};
  }
}

void SampleFrame::decode(Sample::Entry& entry) {
  const Raster planes = load_planes(load<PictureRef>(entry.bytes), *memory_);
  Field& field = shapes_[&entry - entries_.data()];
  field.shape = {planes.channels, planes.box.height, planes.box.width};
  entry = {&field, planes.start, size_of(field), true, nullptr};
}

void SampleFrame::require_all_set() const {
  for (const Sample::Entry& entry : sample_.entries_) {
    if (!entry.is_set) refuse_unset(*entry.field);
  }
}

Fault bad_row_in_user_code(const RowSource& source, std::int64_t row, const DataError& error) {
  return Fault::bad_row(data_error("{}: {}", source.origin(row), error));
}

Fault failure_in_user_code(const RowSource& source, std::int64_t row, std::string_view function) {
  const std::string origin = source.origin(row);
  const auto nesting = [&]<class Kind>(const Kind& error) {
    return Fault::failure(error_of([&] { std::throw_with_nested(error); }));
  };
  try {
    throw;
  } catch (const OptionError& error) {
    return nesting(option_error("{}: in {}, {}", origin, function, error));
  } catch (const std::exception& error) {
    return nesting(Error(formatted("{}: {} threw: {}", origin, function, error.what())));
  } catch (...) {
    return nesting(Error(formatted("{}: {} threw what is no std::exception.", origin, function)));
  }
}

}  // namespace stoker
