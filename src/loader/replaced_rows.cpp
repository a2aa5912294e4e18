#include "loader/replaced_rows.hpp"

#include <algorithm>
#include <map>

#include "core/messages.hpp"

namespace stoker {

void ReplacedRows::admit(std::span<const Replacement> batch) {
  std::map<std::int64_t, const RowError*> added;
  for (const Replacement& replacement : batch) {
    const RowError& error = replacement.error;
    if (!errors_.contains(error.row())) added.emplace(error.row(), &error);
  }
  if (std::ssize(errors_) + std::ssize(added) > most_) {
    throw too_many_bad_rows(*added.begin()->second, most_);
  }
  for (const auto& [row, error] : added) errors_.emplace(row, *error);
}

std::vector<RowError> ReplacedRows::list() const {
  std::vector<RowError> errors;
  errors.reserve(errors_.size());
  for (const auto& [row, error] : errors_) errors.push_back(error);
  std::ranges::sort(errors, {}, &RowError::row);
  return errors;
}

RowError too_many_bad_rows(const RowError& example, std::int64_t most) {
  return {data_error("more than {} rows are bad. Mend the data, or raise {}. One of them is {}",
                     most, Option("max_bad_rows"), example),
          example.row()};
}

RowError no_stand_in(const RowError& example) {
  return {data_error("so many rows are bad that there may be no good one to take their place. Mend "
                     "the data, or use without_bad_rows. One of them is {}",
                     example),
          example.row()};
}

}  // namespace stoker
