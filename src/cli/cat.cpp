#include <algorithm>
#include <utility>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/values.hpp"

namespace stoker::cli {
namespace {

// Pictures of any sizes make no batch. The loader gets a stand-in for each, and the rest.
Dataset without_pictures(const Dataset& data) {
  Dataset rest = data;
  for (const Field& field : data.schema()) {
    if (!varies(field)) continue;
    rest = rest.map(
        {{field.name, DType::u8, {}}},
        [name = field.name](const Sample& /*in*/, Sample& out) { out.set<std::uint8_t>(name); });
  }
  return rest;
}

}  // namespace

void cat(const SourceFlags& source, LoaderOptions options) {
  constexpr std::size_t kPieceBytes = std::size_t{1} << 20;
  const Input input(source);
  const Dataset& data = input.data();
  print_doubts(data);
  Schema fields = data.schema();
  const auto label = std::ranges::find(fields, "label", &Field::name);
  if (label != fields.end()) {
    std::rotate(label, label + 1, fields.end());  // NOLINT(modernize-use-ranges)
  }
  options.batch_size = 1;  // so that every sample before a bad one is printed

  Loader loader(without_pictures(data), options);
  std::string line;
  const auto append = [&](auto value) {
    // As text, a large sample takes several times its own memory.
    if (line.size() >= kPieceBytes) print(std::exchange(line, {}));
    append_number(line, value);
    line += ',';
  };
  for (const Batch& batch : loader.epoch()) {
    line.clear();
    std::optional<Sample> pictures;
    if (std::ranges::any_of(fields, varies)) pictures.emplace(data.read(batch.rows()[0]));
    for (const Field& field : fields) {
      if (!varies(field)) {
        for_each_value(batch[field.name], append);
      } else if (field.dtype == DType::u8) {
        std::ranges::for_each(pictures->get<std::uint8_t>(field.name), append);
      } else {
        std::ranges::for_each(pictures->get<std::uint16_t>(field.name), append);
      }
    }
    if (!line.empty()) line.pop_back();
    line += '\n';
    print(line);
  }
  input.print_left_out();
}

}  // namespace stoker::cli
