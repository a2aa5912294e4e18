#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sources/text/guess/file_sample.hpp"

namespace stoker {

/// What comes before the data of a table.
struct Heading {
  std::size_t first_data_row = 0;  ///< In the table; one past its last if there is no data.
  std::int64_t title_lines = 0;
  std::int64_t header_line = 0;    ///< 0 if there is none.
  std::vector<std::string> names;  ///< One for each column, or none.
};

/// Tells title lines, the header and data apart. A row that might be damaged data counts as data,
/// so that it is reported rather than dropped. Throws DataError if a row could well be either.
Heading find_heading(const Table& table, const CsvOptions& options, std::string_view file);

/// Whether `name` is label, class or target, in any letter case.
bool is_label_name(std::string_view name);

}  // namespace stoker
