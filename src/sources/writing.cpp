#include "sources/writing.hpp"

#include "core/convert.hpp"
#include "core/messages.hpp"

namespace stoker {

std::int64_t write_chunks(const Dataset& data, const WriteOptions& options,
                          const std::function<void(const Chunk&)>& write) {
  const std::int64_t done = for_each_chunk(data, options.progress, write);
  if (done == 0) throw data_error("{} has no samples to write.", title_of(data));
  return done;
}

void convert_exactly(const Chunk& chunk, const Schema& schema, std::size_t field, DType to,
                     std::vector<std::byte>& out, std::string_view output) {
  const std::span<const std::byte> in = Columns(chunk.columns)[field];
  const DType from = schema[field].dtype;
  if (from == to) return out.assign(in.begin(), in.end());
  const std::size_t count = in.size() / size_of(from);
  out.resize(count * size_of(to));
  const std::size_t done =
      convert_elements(in.data(), from, out.data(), to, count, Fidelity::exact);
  if (done == count) return;
  std::string value;
  append_element(value, &in[done * size_of(from)], from);
  throw data_error(
      "cannot write {}: sample {} has {} in {}, and this format's {} would lose precision. Write "
      "npz or CSV{}",
      output, chunk.first + static_cast<std::int64_t>(done) / elements_of(schema[field]), value,
      in_quotes(schema[field].name), to,
      is_integer(to) ? "." : formatted(", or choose a narrower {}.", Option("dtype")));
}

void require_data_and_label(const Schema& schema, std::string_view operation) {
  require_field(schema, "data", operation);
  for (const Field& field : schema) {
    if (field.name != "data" && field.name != "label") {
      throw option_error(
          "{}: the format holds only \"data\" and \"label\", so {} would be lost. Write npz or "
          "CSV.",
          operation, in_quotes(field.name));
    }
  }
}

}  // namespace stoker
