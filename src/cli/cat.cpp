#include <algorithm>
#include <utility>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/values.hpp"

namespace stoker::cli {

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

  Loader loader(data, options);
  std::string line;
  for (const Batch& batch : loader.epoch()) {
    line.clear();
    for (const Field& field : fields) {
      for_each_value(batch[field.name], [&](auto value) {
        // As text, a large sample takes several times its own memory.
        if (line.size() >= kPieceBytes) print(std::exchange(line, {}));
        append_number(line, value);
        line += ',';
      });
    }
    line.back() = '\n';
    print(line);
  }
  input.print_left_out();
}

}  // namespace stoker::cli
