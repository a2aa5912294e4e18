#pragma once

#include <array>

#include "core/row_source.hpp"
#include "dataset/own_pictures.hpp"
#include "stoker/sample.hpp"

namespace stoker {

class SampleFrame;

struct Sample::Entry {
  const Field* field;
  std::byte* bytes;
  std::size_t size;
  bool is_set;
  SampleFrame* frame = nullptr;  ///< If the field's shape varies.
  bool is_encoded = false;       ///< `bytes` are only a PictureRef.
  std::byte* ref = nullptr;      ///< If it varies and is to be set: room for what refers to it.
};

/// A Sample to lend to a user's function, which is pointed at one row after another.
class SampleFrame {
 public:
  /// All must outlive it. `arena` takes what is set and varies in shape; pictures need `pictures`.
  SampleFrame(const Schema& schema, Arena& arena, const OwnPictures* pictures = nullptr);
  SampleFrame(const SampleFrame&) = delete;
  SampleFrame& operator=(const SampleFrame&) = delete;

  [[nodiscard]] Sample& sample() { return sample_; }

  /// Both take memory that is aligned for the field's elements.
  void point_at_values(std::size_t field, const std::byte* values) {
    entries_[field].bytes = const_cast<std::byte*>(values);  // it is lent as const
    entries_[field].is_set = true;
    if (entries_[field].frame != nullptr) follow_ref(entries_[field]);
  }
  void point_at_room(std::size_t field, std::byte* room, std::int64_t row) {
    row_ = row;
    entries_[field].bytes = entries_[field].ref = room;
    entries_[field].is_set = false;
  }

  /// Where pictures are decoded to, if they are asked for. It must then be the latest frame.
  void decode_into(Scratch::Frame& memory) { memory_ = &memory; }
  void decode(Sample::Entry& entry);
  /// Gives a field that is to be set room for `shape`, unless it has that. Throws OptionError.
  void make_room(Sample::Entry& entry, std::span<const std::int64_t> shape);
  /// With the shape that it has in this sample.
  [[nodiscard]] const Field& field_of(const Sample::Entry& entry);

  /// Throws OptionError unless every field has been set.
  void require_all_set() const;

 private:
  void follow_ref(Sample::Entry& entry);
  void make_room_for_picture(Sample::Entry& entry, std::span<const std::int64_t> shape);
  [[nodiscard]] Field& own_field(const Sample::Entry& entry);

  const Schema& schema_;
  Arena& arena_;
  const OwnPictures* pictures_;
  std::int64_t row_ = 0;
  Schema shapes_;  // of this sample, once a variable one is asked for
  Scratch::Frame* memory_ = nullptr;
  std::array<Sample::Entry, kMaxFields> entries_;
  Sample sample_;
};

[[noreturn]] void refuse_unset(const Field& field);

/// For Storage::scratch_bytes: a guess at what setting those of `fields` takes that vary in shape.
std::size_t usual_arena_bytes(const Schema& fields);

}  // namespace stoker
