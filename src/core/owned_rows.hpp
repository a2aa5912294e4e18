#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/arena.hpp"
#include "core/columns.hpp"
#include "core/elements.hpp"
#include "core/sequences.hpp"

namespace stoker {

/// Places for rows that must outlast the read that gave them, with the values of their sequences.
class OwnedRows {
 public:
  OwnedRows(const Schema& schema, std::size_t places) : buffer_(schema, places) {
    for (std::size_t field = 0; field < schema.size(); ++field) {
      if (is_sequence(schema[field])) sequences_.push_back({field, item_bytes(schema[field]), {}});
    }
  }

  [[nodiscard]] const ColumnSet& columns() const { return buffer_.columns(); }

  /// Copies the row whose fields lie at `bytes_of(field)`. If it `means_nothing`, as one with a
  /// fault does, its sequences become empty.
  template <class BytesOf>
  void put(std::size_t place, const BytesOf& bytes_of, bool means_nothing = false) {
    for (std::size_t field = 0; field < columns().fields(); ++field) {
      std::memcpy(columns().at(field, place), bytes_of(field), columns().row_bytes(field));
    }
    for (auto& [field, each, values] : sequences_) {
      std::byte* const own = columns().at(field, place);
      const SequenceRef ref = means_nothing ? SequenceRef() : load<SequenceRef>(own);
      values.resize(std::max(values.size(), place + 1));
      values[place].assign(ref.values, ref.values + ref.length * each);
      store(own, SequenceRef{values[place].data(), ref.length});
    }
  }

  /// Copies a row to `room_for(field)`, and the values of its sequences to `arena`.
  template <class RoomFor>
  void get(std::size_t place, const RoomFor& room_for, Arena& arena) const {
    for (std::size_t field = 0; field < columns().fields(); ++field) {
      std::memcpy(room_for(field), columns().at(field, place), columns().row_bytes(field));
    }
    for (const auto& [field, each, values] : sequences_) {
      std::byte* const copy = arena.take(values[place].size());
      std::ranges::copy(values[place], copy);
      store(room_for(field),
            SequenceRef{copy, static_cast<std::int64_t>(values[place].size() / each)});
    }
  }

 private:
  struct Sequences {
    std::size_t field;
    std::size_t item_bytes;
    std::vector<std::vector<std::byte>> values;  // by place, as far as they have been used
  };

  RowBuffer buffer_;
  std::vector<Sequences> sequences_;
};

}  // namespace stoker
