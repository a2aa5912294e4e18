#pragma once

#include <numeric>

#include "sources/tables/open_table.hpp"
#include "support/arrow_arrays.hpp"

// Tables that are opened through the C interface, which needs no Arrow library.
namespace stoker::test::c_data {

inline Dataset table_of(const std::vector<Node>& batches, const TableOptions& options = {},
                        std::size_t memory = 1 << 30) {
  ArrowArrayStream stream = stream_of({batches});
  return tables::open_stream(&stream, options, memory);
}

inline Dataset one_column(const Node& column, TableOptions options = {}) {
  options.label = LabelColumn::none();
  return table_of({batch({column})}, options);
}

inline Node ints(const std::string& name, const std::vector<std::int32_t>& values) {
  return numbers(name, "i", values);
}
inline Node reals(const std::string& name, const std::vector<double>& values) {
  return numbers(name, "g", values);
}

inline Node counting(const std::string& name, int first, int count) {
  std::vector<std::int32_t> values(count);
  std::iota(values.begin(), values.end(), first);
  return ints(name, values);
}

inline Node houses() {
  return batch({reals("area", {1.5, 2.5, 3.5}), texts("town", {"Ulm", "Bonn", "?"}).with_nulls({2}),
                ints("rooms", {4, 5, 6}), texts("class", {"b", "a", "b"})});
}

}  // namespace stoker::test::c_data
