#include <algorithm>
#include <cstring>

#include "core/messages.hpp"
#include "dataset/sample_frame.hpp"

namespace stoker {
namespace {

[[noreturn]] void refuse_dtype(const Field& field, DType asked) {
  throw option_error("the field {} is {}, but was used as {}. Use the type that it has.",
                     in_quotes(field.name), field.dtype, asked);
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
    if (entry.is_encoded) entry.frame->decode(entry);
  }
  return entries;
}

template <class Entry>
const Field& as_in_sample(const Entry& entry) {
  return entry.frame != nullptr ? entry.frame->field_of(entry) : *entry.field;
}

template <class Entry>
Schema fields_as_in_sample(std::span<const Entry> entries) {
  Schema schema;
  for (const Entry& entry : entries) schema.push_back(as_in_sample(entry));
  return schema;
}

}  // namespace

struct Sample::Values {
  explicit Values(std::span<const Entry> others)
      : schema(fields_as_in_sample(others)), row(schema, 1) {
    for (const Entry& other : others) {
      const Field& field = schema[entries.size()];
      std::byte* const bytes = row.columns().at(entries.size(), 0);
      if (other.is_set) std::copy_n(other.bytes, other.size, bytes);
      entries.push_back({&field, bytes, size_of(field), other.is_set});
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
      const Field& field = as_in_sample(given);
      if (own.frame != nullptr && field.dtype == own.field->dtype) {
        own.frame->make_room(own, field.shape);
      } else if (field != *own.field) {
        throw option_error("the field {} cannot take the values of {}. Set it yourself.",
                           *own.field, field);
      }
      std::copy_n(given.bytes, own.size, own.bytes);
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
  if (entry.frame != nullptr) {
    entry.frame->make_room(entry, shape);
  } else if (!shape.empty() && !std::ranges::equal(shape, entry.field->shape)) {
    throw option_error(
        "the field {} was set with the shape {}. Give the shape that it has, or none.",
        *entry.field, Shape(shape.begin(), shape.end()));
  }
  // What is left unwritten would otherwise be of whichever row this thread had before.
  if (!entry.is_set) std::memset(entry.bytes, 0, entry.size);
  entry.is_set = true;
  return {entry.bytes, entry.size};
}

const Shape& Sample::shape(std::string_view field) const& {
  return as_in_sample(entry_of(field)).shape;
}

}  // namespace stoker
