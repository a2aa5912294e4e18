// The values of an LMDB, and Caffe's mean file. The second half of the input is a second record.
#include <array>

#include "core/text.hpp"
#include "harness.hpp"
#include "sources/lmdb/record_format.hpp"

void stoker::fuzz::examine(std::string_view input) {
  if (input.starts_with('M')) return require(!read_caffe_mean(as_file(input.substr(1))).empty());

  const std::size_t half = input.size() / 2;
  const auto format = choose_record_format(as_bytes(input.substr(0, half)), {});
  check_schema(format->schema);
  if (sample_bytes(format->schema) > 1 << 20) return;

  const RowBuffer scratch(format->schema, 1);
  const RowBuffer copy(format->schema, 1);
  std::array<const std::byte*, kMaxFields * kMaxLocatedRows> table;
  const Addresses addresses(table.data());
  for (const std::string_view value : {input.substr(0, half), input.substr(half)}) {
    format->decode("key", as_bytes(value), {scratch.columns(), addresses, 0});
    for (std::size_t field = 0; field < format->schema.size(); ++field) {
      gather_rows(addresses.of(field), 1, size_of(format->schema[field]),
                  copy.columns().at(field, 0));
    }
  }
}
