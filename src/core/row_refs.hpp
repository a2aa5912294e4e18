#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <span>

#include "core/columns.hpp"
#include "core/stored_file.hpp"

namespace stoker {

/// The most rows in one read, so that callers can work on the stack.
inline constexpr std::size_t kMaxRowsPerRead = 256;

/// What `work` throws, if anything.
template <class Work>
std::exception_ptr error_of(const Work& work) noexcept try {
  work();
  return nullptr;
} catch (...) {
  return std::current_exception();
}

/// What each bad row threw, by its number or by its place in a read.
using BadRows = std::map<std::int64_t, std::exception_ptr>;

/// Whether the caller wants every bad row, or a reader may throw rather than go to lengths for
/// them.
enum class OnFailure { stop, find_rows };

/// One field of the rows of a read. All of it is the caller's memory.
struct FieldRefs {
  const std::byte** bytes;  ///< Where each row lies, with any alignment. A view may read it back.
  std::byte* scratch;       ///< Packed room for rows that have to be decoded.
  std::size_t row_bytes;    ///< By the schema's shape, which no row exceeds.

  /// Null, unless the caller takes rows of their own shapes. It then starts each at the schema's.
  const std::int64_t** extents;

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
  RowRefs(std::span<const FieldRefs> fields, BadRows& bad, FileWatch& files,
          OnFailure on_failure = OnFailure::stop)
      : fields_(fields), bad_(&bad), files_(&files), on_failure_(on_failure) {}

  /// A reader calls this before it touches the bytes of a file, if they are a file's.
  void watch(const StoredFile* file) const {
    if (file != nullptr) files_->add(*file);
  }

  [[nodiscard]] OnFailure on_failure() const { return on_failure_; }
  [[nodiscard]] std::size_t fields() const { return fields_.size(); }

  [[nodiscard]] FieldRefs operator[](std::size_t field) const {
    const FieldRefs& all = fields_[field];
    return {all.bytes + skipped_, all.scratch + skipped_ * all.row_bytes, all.row_bytes,
            all.extents != nullptr ? all.extents + skipped_ : nullptr};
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

  /// Makes row `i` bad, unless it is already. Its bytes can still be read, and mean nothing.
  void fail(std::size_t i, std::exception_ptr error) const {
    static_cast<void>(from_row(i).claim(1));
    bad_->emplace(first_ + i, std::move(error));
  }

  /// Calls `read_row`, and makes row `i` bad if that throws.
  template <class ReadRow>
  void attempt(std::size_t i, const ReadRow& read_row) const {
    if (std::exception_ptr error = error_of(read_row)) fail(i, std::move(error));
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
    RowRefs refs(fields, *bad_, *files_, on_failure_);
    refs.first_ = first_ + rows;
    refs.skipped_ = skipped;
    return refs;
  }

  std::span<const FieldRefs> fields_;
  BadRows* bad_;
  FileWatch* files_;
  OnFailure on_failure_;
  std::size_t first_ = 0;    // within the whole read
  std::size_t skipped_ = 0;  // of `fields_`
};

}  // namespace stoker
