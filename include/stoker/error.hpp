#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "stoker/export.hpp"

namespace stoker {

/// Gives the words for an option that a message names, such as "--batch-size" for "batch_size".
using OptionSpelling = std::function<std::string(std::string_view option)>;

/// The base of all of Stoker's errors. Messages name the place, the cause and the remedy; their
/// wording may change between releases. What a user's Source or SequentialSource throws keeps its
/// message, and can be caught by its own type.
class STOKER_API Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message);
  explicit Error(const char* message) : Error(std::string(message)) {}
  Error(const Error&) = default;  // and no moves, so that an Error always has its message
  Error& operator=(const Error&) = default;
  ~Error() override = default;

  /// `what()` names options as C++ does, in backticks. This spells them as your users would set
  /// them. Text from files is never taken for an option.
  [[nodiscard]] std::string what_with(const OptionSpelling& spelling) const;

 private:
  std::shared_ptr<const std::string> message_;
};

/// A file, record or saved state is missing, malformed or cannot be written.
class STOKER_API DataError : public Error {
 public:
  using Error::Error;
};

/// The data of one row is bad, and other rows can still be read. A failing disk, a file that has
/// changed and a stream with no way on are plain DataErrors.
class STOKER_API RowError : public DataError {
 public:
  RowError(const DataError& cause, std::int64_t row) : DataError(cause), row_(row) {}

  /// In the data set that was being read, as Batch::rows counts. The message has its origin.
  [[nodiscard]] std::int64_t row() const { return row_; }

 private:
  std::int64_t row_;
};

/// An option or argument is impossible, or does not suit the data.
class STOKER_API OptionError : public Error {
 public:
  using Error::Error;
};

/// A GPU is absent, memory ran out, or a CUDA call failed.
class STOKER_API DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace stoker
