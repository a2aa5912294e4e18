// The values of an LMDB, and Caffe's mean file. The second half of the input is a second record.
#include <array>

#include "core/messages.hpp"
#include "core/text.hpp"
#include "harness.hpp"
#include "sources/lmdb/record_format.hpp"

void stoker::fuzz::examine(std::string_view input) {
  if (input.starts_with('M')) return require(!read_caffe_mean(as_file(input.substr(1))).empty());

  const std::size_t half = input.size() / 2;
  if (is_bookkeeping("length", as_bytes(input.substr(0, half)))) return;
  const auto format = choose_record_format(as_bytes(input.substr(0, half)), {});
  check_schema(format.schema, format.decodes_pictures);
  if (sample_bytes(format.schema) > 1 << 20) return;

  const RowBuffer scratch(format.schema, 1);
  const RowBuffer copy(format.schema, 1);
  std::array<const std::byte*, kMaxFields> bytes{};
  std::vector<FieldRefs> fields(format.schema.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    fields[i] = {&bytes[i], scratch.columns().at(i, 0), scratch.columns().row_bytes(i)};
  }
  FileWatch files;
  Scratch views;
  const ReadContext context{files, views};
  for (const std::string_view value : {input.substr(0, half), input.substr(half)}) {
    Faults faults;
    format.decode("key", as_bytes(value), {fields, faults, context});
    for (std::size_t i = 0; i < fields.size(); ++i) {
      gather_rows({&bytes[i], 1}, fields[i].row_bytes, copy.columns().at(i, 0), nullptr);
    }
  }
}
