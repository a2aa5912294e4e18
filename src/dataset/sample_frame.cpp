#include "dataset/sample_frame.hpp"

#include <algorithm>

#include "core/messages.hpp"
#include "core/sequences.hpp"
#include "image/picture_files.hpp"

namespace stoker {

void refuse_unset(const Field& field) {
  throw option_error("the field {} has not been set. Call set for every field that you declare.",
                     in_quotes(field.name));
}

std::size_t usual_arena_bytes(const Schema& fields) {
  if (std::ranges::any_of(fields, is_picture_field)) return kUsualPictureBytes;
  return has_sequences(fields) ? kUsualSequenceBytes : 0;
}

SampleFrame::SampleFrame(const Schema& schema, Arena& arena, const OwnPictures* pictures)
    : schema_(schema),
      arena_(arena),
      pictures_(pictures),
      sample_({entries_.data(), schema.size()}) {
  for (std::size_t i = 0; i < schema.size(); ++i) {
    entries_[i] = {&schema[i], nullptr, held_bytes(schema[i]), false,
                   is_variable(schema[i]) ? this : nullptr};
  }
}

void SampleFrame::follow_ref(Sample::Entry& entry) {
  entry.is_encoded = !is_sequence(*entry.field);
  if (entry.is_encoded) return;
  const auto [values, length] = load<SequenceRef>(entry.bytes);
  entry.bytes = const_cast<std::byte*>(values);
  entry.size = length * item_bytes(*entry.field);
  if (reinterpret_cast<std::uintptr_t>(values) % size_of(entry.field->dtype) != 0) {
    entry.bytes = arena_.take(entry.size);
    std::copy_n(values, entry.size, entry.bytes);
  }
}

Field& SampleFrame::own_field(const Sample::Entry& entry) {
  if (shapes_.empty()) shapes_ = schema_;
  return shapes_[&entry - entries_.data()];
}

const Field& SampleFrame::field_of(const Sample::Entry& entry) {
  Field& field = own_field(entry);
  if (is_sequence(*entry.field)) {
    field.shape[0] = entry.is_set ? static_cast<std::int64_t>(entry.size / item_bytes(field)) : 0;
  } else if (!entry.is_set) {
    field.shape = {field.shape[0], 0, 0};
  }
  return field;
}

void SampleFrame::decode(Sample::Entry& entry) {
  const Raster planes = load_planes(load<PictureRef>(entry.bytes), *memory_);
  Field& field = own_field(entry);
  field.shape = {planes.channels, planes.box.height, planes.box.width};
  entry = {entry.field, planes.start, size_of(field), true, this};
}

void SampleFrame::make_room(Sample::Entry& entry, std::span<const std::int64_t> shape) {
  if (shape.empty() && entry.is_set) return;
  const Field& field = *entry.field;
  if (is_picture_field(field)) return make_room_for_picture(entry, shape);
  const auto longest = static_cast<std::int64_t>(kMaxSampleBytes / item_bytes(field));
  if (shape.empty() || shape[0] < 0 ||
      !std::ranges::equal(shape.subspan(1), std::span(field.shape).subspan(1))) {
    throw option_error(
        "the field {} was set with the shape {}. Give its shape in this sample, the length first.",
        field, Shape(shape.begin(), shape.end()));
  }
  if (shape[0] > longest) {
    throw data_error("the field {} has a length of {}, which is over the limit of {}. Cut it.",
                     field, shape[0], readable_bytes(kMaxSampleBytes));
  }
  const std::size_t size = shape[0] * item_bytes(field);
  if (entry.is_set && entry.size == size) return;
  std::byte* const bytes = arena_.take(size);
  if (entry.is_set) {
    std::fill(std::copy_n(entry.bytes, std::min(entry.size, size), bytes), bytes + size,
              std::byte{});
  }
  entry = {&field, bytes, size, entry.is_set, this, false, entry.ref};
  store(entry.ref, SequenceRef{entry.bytes, shape[0]});
}

void SampleFrame::make_room_for_picture(Sample::Entry& entry, std::span<const std::int64_t> shape) {
  Field& field = own_field(entry);
  if (entry.is_set && std::ranges::equal(shape, field.shape)) return;
  const Shape given(shape.begin(), shape.end());
  if (given.size() != 3 || given[0] != field.shape[0]) {
    throw option_error(
        "the field {} was set with the shape {}. Give its channels, height and width.",
        *entry.field, given);
  }
  const Sides sides = checked_sides(given[1], given[2]);
  if (const auto objection = objection_to(field.dtype, given)) {
    throw data_error("the field {}: {}. Shrink it.", *entry.field, *objection);
  }
  field.shape = given;
  entry = {entry.field, arena_.take(size_of(field)), size_of(field), false, this, false, entry.ref};
  const Raster planes = Raster::planar(entry.bytes, Box::all_of(sides),
                                       static_cast<std::int32_t>(given[0]), size_of(field.dtype));
  store(entry.ref, pictures_->refer_to(planes, row_, arena_));
}

void SampleFrame::require_all_set() const {
  for (const Sample::Entry& entry : sample_.entries_) {
    if (!entry.is_set) refuse_unset(*entry.field);
  }
}

}  // namespace stoker
