#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "cli/source.hpp"

namespace stoker::cli {

/// The data that a command works on, and with --skip-bad-rows, what has been left out of it.
class Input {
 public:
  /// Errors: as open_source.
  explicit Input(const SourceFlags& flags);

  [[nodiscard]] const Dataset& data() const { return data_; }

  /// Nothing without the flag. Of a stream, as far as it has been read.
  [[nodiscard]] std::optional<std::int64_t> rows_left_out() const;
  /// The same to standard error, with the first of them.
  void print_left_out() const;

 private:
  struct Tally;

  Dataset data_;
  std::shared_ptr<Tally> tally_;
};

}  // namespace stoker::cli
