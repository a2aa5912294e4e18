#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/columns.hpp"
#include "core/fault.hpp"
#include "core/scratch.hpp"
#include "core/stored_file.hpp"

namespace stoker {

/// The most rows in one read, so that callers can work on the stack.
inline constexpr std::size_t kMaxRowsPerRead = 256;

/// Which faults a reader must go on after. At any other it may give up.
enum class GoOnAfter { none, bad_rows, all };

/// What the caller brings to a read.
struct ReadContext {
  FileWatch& files;  ///< To check once the rows have been used.
  Scratch& scratch;
  GoOnAfter go_on_after = GoOnAfter::none;

  // What `augment` draws from. Each row's position is one more than the last.
  std::uint64_t seed = 0;
  std::int64_t epoch = 0;
  std::int64_t first_position = 0;

  [[nodiscard]] bool stops_at(const Fault& fault) const {
    return go_on_after < (fault.is_bad_row() ? GoOnAfter::bad_rows : GoOnAfter::all);
  }
};

/// One field of the rows of a read. All of it is the caller's memory.
struct FieldRefs {
  const std::byte** bytes;  ///< Where each row lies, with any alignment. A view may read it back.
  std::byte* scratch;       ///< Packed room for rows that have to be decoded.
  std::size_t row_bytes;

  /// Room for row `i` to be decoded into, which is then where it lies.
  [[nodiscard]] std::byte* claim(std::size_t i) const {
    bytes[i] = scratch + i * row_bytes;
    return scratch + i * row_bytes;
  }

  /// The rows are those of an array whose rows are `stride` bytes apart.
  void point_at(std::span<const std::int64_t> rows, const std::byte* array,
                std::int64_t stride) const {
    const std::byte** address = bytes;
    for (const std::int64_t row : rows) *address++ = array + row * stride;
  }
};

/// Where a reader puts its answer. A view, which is cheap to narrow to some rows or fields.
class RowRefs {
 public:
  RowRefs(std::span<const FieldRefs> fields, Faults& faults, const ReadContext& context)
      : fields_(fields), faults_(&faults), context_(&context) {}

  /// A reader calls this before it touches the bytes of a file, if they are a file's.
  void watch(const StoredFile* file) const {
    if (file != nullptr) context_->files.add(*file);
  }

  [[nodiscard]] const ReadContext& context() const { return *context_; }
  [[nodiscard]] std::int64_t position(std::size_t i) const {
    return context_->first_position + static_cast<std::int64_t>(first_ + i);
  }
  [[nodiscard]] std::size_t fields() const { return fields_.size(); }

  [[nodiscard]] FieldRefs operator[](std::size_t field) const {
    const FieldRefs& all = fields_[field];
    return {all.bytes + skipped_, all.scratch + skipped_ * all.row_bytes, all.row_bytes};
  }

  /// Claims the first `count` rows of every field.
  [[nodiscard]] ColumnSet claim(std::size_t count) const {
    ColumnSet columns(count);
    for (std::size_t field = 0; field < fields(); ++field) {
      const FieldRefs refs = (*this)[field];
      columns.add(refs.scratch, refs.row_bytes);
      for (std::size_t i = 0; i < count; ++i) static_cast<void>(refs.claim(i));
    }
    return columns;
  }

  /// Copies the rows [first, end) to the caller's memory, since where they lie will be reused.
  void keep(std::size_t first, std::size_t end) const {
    for (std::size_t i = first; i < end; ++i) move_row(i, i);
  }
  /// Copies row `from` to the caller's memory for row `to`.
  void move_row(std::size_t from, std::size_t to) const {
    for (std::size_t field = 0; field < fields(); ++field) {
      const FieldRefs refs = (*this)[field];
      const std::byte* const row = refs.bytes[from];
      std::memmove(refs.claim(to), row, refs.row_bytes);
    }
  }

  /// Gives row `i` a fault, unless it has one. Its bytes can still be read, and mean nothing.
  void fail(std::size_t i, Fault fault) const {
    static_cast<void>(from_row(i).claim(1));
    faults_->emplace(first_ + i, std::move(fault));
  }

  /// Null if row `i` has none.
  [[nodiscard]] Fault* fault(std::size_t i) const {
    if (faults_->empty()) return nullptr;
    const auto found = faults_->find(static_cast<std::int64_t>(first_ + i));
    return found != faults_->end() ? &found->second : nullptr;
  }

  /// The same memory, as a read of its own.
  [[nodiscard]] RowRefs apart(Faults& faults, const ReadContext& context) const {
    RowRefs refs(fields_, faults, context);
    refs.skipped_ = skipped_;
    return refs;
  }

  [[nodiscard]] RowRefs from_row(std::size_t i) const { return narrowed(fields_, i, skipped_ + i); }
  [[nodiscard]] RowRefs some_fields(std::size_t first, std::size_t count) const {
    return narrowed(fields_.subspan(first, count), 0, skipped_);
  }

  /// The same rows with other fields, which start at the first of them.
  [[nodiscard]] RowRefs with_fields(std::span<const FieldRefs> fields) const {
    return narrowed(fields, 0, 0);
  }

 private:
  [[nodiscard]] RowRefs narrowed(std::span<const FieldRefs> fields, std::size_t rows,
                                 std::size_t skipped) const {
    RowRefs refs(fields, *faults_, *context_);
    refs.first_ = first_ + rows;
    refs.skipped_ = skipped;
    return refs;
  }

  std::span<const FieldRefs> fields_;
  Faults* faults_;
  const ReadContext* context_;
  std::size_t first_ = 0;    // within the whole read
  std::size_t skipped_ = 0;  // of `fields_`
};

}  // namespace stoker
