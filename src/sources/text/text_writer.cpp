#include "core/convert.hpp"
#include "core/messages.hpp"
#include "core/text.hpp"
#include "dataset/pictures.hpp"
#include "io/file.hpp"
#include "io/pending_output.hpp"
#include "sources/writing.hpp"
#include "stoker/csv.hpp"

namespace stoker {
namespace {

// The fields in the order in which they are written.
std::vector<std::size_t> label_last(const Schema& schema) {
  std::vector<std::size_t> order;
  for (std::size_t field = 0; field < schema.size(); ++field) {
    if (schema[field].name != "label") order.push_back(field);
  }
  if (const auto label = find_field(schema, "label")) order.push_back(*label);
  return order;
}

std::string header_cell(std::string_view name) {
  if (name.find_first_of(",;|\"#\t\r\n ") == std::string_view::npos) return std::string(name);
  std::string cell = "\"";
  for (const char letter : name) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string header_line(const Schema& schema, const std::vector<std::size_t>& order) {
  std::string line;
  for (const std::size_t index : order) {
    const Field& field = schema[index];
    for (std::int64_t i = 0; i < elements_of(field); ++i) {
      line += header_cell(field.shape.empty() ? field.name : field.name + std::to_string(i)) + ',';
    }
  }
  line.back() = '\n';
  return line;
}

}  // namespace

void write_csv(const Dataset& given, const std::filesystem::path& path,
               const WriteOptions& options) {
  const Dataset data = of_one_size(given);
  const Schema& schema = data.schema();
  const std::vector<std::size_t> order = label_last(schema);
  PendingOutput output(path, options.overwrite);
  const File file = File::create(output.path(), output.name());
  file.write(as_bytes(header_line(schema, order)));
  std::string text;
  write_chunks(data, options, [&](const Chunk& chunk) {
    text.clear();
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      for (const std::size_t field : order) {
        const DType dtype = schema[field].dtype;
        for (const std::byte* at = chunk.columns.at(field, row);
             at < chunk.columns.at(field, row + 1); at += size_of(dtype)) {
          append_element(text, at, dtype);
          text += ',';
        }
      }
      text.back() = '\n';
    }
    file.write(as_bytes(text));
  });
  file.sync();
  output.publish();
}

}  // namespace stoker
