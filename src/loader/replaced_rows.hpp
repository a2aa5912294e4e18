#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "stoker/error.hpp"

namespace stoker {

/// A place in a batch that a good row has taken.
struct Replacement {
  std::int64_t index;
  std::int64_t stand_in;
  RowError error;  ///< Of the row whose place it was.
};

/// The bad rows in the batches that a loader has delivered.
class ReplacedRows {
 public:
  explicit ReplacedRows(std::int64_t most) : most_(most) {}

  /// Adds those of a batch. If that would make too many, throws RowError and adds none.
  void admit(std::span<const Replacement> batch);

  /// By row.
  [[nodiscard]] std::vector<RowError> list() const;

 private:
  std::int64_t most_;
  std::unordered_map<std::int64_t, RowError> errors_;
};

/// `example` is one of them.
RowError too_many_bad_rows(const RowError& example, std::int64_t most);
RowError no_stand_in(const RowError& example);

}  // namespace stoker
