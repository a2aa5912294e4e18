#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <utility>

#include "stoker/error.hpp"

namespace stoker {

/// What `work` throws, if anything.
template <class Work>
std::exception_ptr error_of(const Work& work) noexcept try {
  work();
  return nullptr;
} catch (...) {
  return std::current_exception();
}

/// A file could not be read, or has changed. Even out of a user's function, this is no bad row.
class StorageError : public DataError {
 public:
  using DataError::DataError;
};

inline bool blames_the_row(const DataError& error) {
  return dynamic_cast<const StorageError*>(&error) == nullptr;
}

/// Why a row could not be read. Either it is a bad row, which may be replaced or left out, or
/// something has failed that its data is not to blame for.
struct Fault {
  std::optional<DataError> cause{};  ///< Of a bad row.
  std::exception_ptr thrown{};       ///< A failure, or a bad row's error of a user's own type.
  bool before_augment = false;       ///< No random choice had a part in it.
  std::int64_t stand_in = -1;        ///< In a stream, the row whose bytes are in its place, if any.

  static Fault bad_row(const DataError& cause) { return {.cause = cause}; }
  static Fault failure(std::exception_ptr error) { return {.thrown = std::move(error)}; }
  /// Of the exception that is being handled. A DataError that blames the row makes a bad row.
  static Fault caught();

  [[nodiscard]] bool is_bad_row() const { return cause.has_value(); }

  /// What the caller gets to see, in whose data set this is `row`.
  [[nodiscard]] std::exception_ptr error(std::int64_t row) const {
    return thrown ? thrown : std::make_exception_ptr(RowError(*cause, row));
  }
  [[noreturn]] void raise(std::int64_t row) const { std::rethrow_exception(error(row)); }
};

/// By the number of the row, or by its place in a read.
using Faults = std::map<std::int64_t, Fault>;

/// Throws the first of them that is no bad row.
void raise_failures(const Faults& faults);

}  // namespace stoker
