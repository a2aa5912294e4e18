#pragma once

#include <optional>
#include <string_view>

#include "core/row_source.hpp"

// What a user's function throws, as a Fault that names the row.
namespace stoker {

Fault bad_row_in_user_code(const RowSource& source, std::int64_t row, const DataError& error);
/// Of the exception that is being handled.
Fault failure_in_user_code(const RowSource& source, std::int64_t row, std::string_view function);

/// Calls `work`, which runs a user's `function` at `row` of `source`. Returns the fault, if any.
template <class Work>
std::optional<Fault> run_user_code(const RowSource& source, std::int64_t row,
                                   std::string_view function, const Work& work) try {
  work();
  return std::nullopt;
} catch (const DataError& error) {
  if (blames_the_row(error)) return bad_row_in_user_code(source, row, error);
  return Fault::failure(std::current_exception());
} catch (...) {
  return failure_in_user_code(source, row, function);
}

}  // namespace stoker
