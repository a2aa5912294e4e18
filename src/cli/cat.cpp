#include <algorithm>

#include "cli/commands.hpp"
#include "cli/output.hpp"

namespace stoker::cli {
namespace {

// Tries each of the types in turn.
template <class T, class... Others>
void append_values(std::string& line, const Tensor& tensor) {
  if constexpr (sizeof...(Others) > 0) {
    if (tensor.dtype() != dtype_of<T>()) return append_values<Others...>(line, tensor);
  }
  for (const T value : values_of<T>(tensor)) {
    append_number(line, value);
    line += ',';
  }
}

}  // namespace

void cat(const SourceFlags& source, LoaderOptions options) {
  const Dataset data = open_source(source);
  Schema fields = data.schema();
  const auto label = std::ranges::find(fields, "label", &Field::name);
  if (label != fields.end()) {
    std::rotate(label, label + 1, fields.end());  // NOLINT(modernize-use-ranges)
  }
  for (const Field& field : fields) {
    if (field.dtype == DType::f16 || field.dtype == DType::bf16) {
      options.transforms.push_back({.field = field.name, .dtype = DType::f32});
    }
  }
  options.batch_size = 1;  // so that every sample before a bad one is printed

  Loader loader(data, options);
  std::string line;
  for (const Batch& batch : loader.epoch()) {
    line.clear();
    for (const Field& field : fields) {
      append_values<float, std::uint8_t, std::int64_t, double, std::int8_t, std::uint16_t,
                    std::int16_t, std::uint32_t, std::int32_t, std::uint64_t>(line,
                                                                              batch[field.name]);
    }
    line.back() = '\n';
    print(line);
  }
}

}  // namespace stoker::cli
