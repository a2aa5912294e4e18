#include <algorithm>
#include <cmath>
#include <cstdio>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/interrupt.hpp"
#include "cli/output.hpp"
#include "cli/values.hpp"

namespace stoker::cli {
namespace {

std::string format_named_by(const std::filesystem::path& output) {
  const std::string name = (output.has_filename() ? output : output.parent_path()).filename();
  if (name.ends_with(".csv")) return "csv";
  if (name.ends_with(".npz")) return "npz";
  if (name.ends_with("lmdb")) return "lmdb";
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  if (!has(".")) return has("idx") ? "idx" : "lmdb";
  if (name.ends_with(".idx") || name.ends_with("-ubyte")) return "idx";
  throw OptionError(fmt::format(
      "the name {} does not tell the format. End it in .lmdb, .csv, .npz or .idx, or give --to.",
      output.string()));
}

// train-images-idx3-ubyte has train-labels-idx1-ubyte beside it, and x.idx has x-labels.idx.
std::string labels_beside(const std::filesystem::path& images) {
  std::string name = images.filename();
  const std::size_t word = name.rfind("images");
  if (word == std::string::npos) {
    name = images.stem().string() + "-labels" + images.extension().string();
  } else {
    name.replace(word, 6, "labels");
    if (const std::size_t rank = name.rfind("idx3"); rank != std::string::npos) {
      name[rank + 3] = '1';
    }
  }
  return images.parent_path() / name;
}

// Whether a float has the value, or prints as the same decimal number, as 0.1 does.
bool survives_as_float(double value) {
  const auto narrow = static_cast<float>(value);
  if (narrow == value || std::isnan(value)) return true;
  if (value == std::trunc(value) && std::abs(value) < 0x1p53) return false;
  std::array<char, 32> text;
  double read_back = 0;
  std::from_chars(text.data(), std::to_chars(text.begin(), text.end(), narrow).ptr, read_back);
  return read_back == value;
}

bool is_a_float(double value) { return static_cast<float>(value) == value || std::isnan(value); }

// Text has no dtype, and a table has many. They are kept as f32 only if a first pass shows that
// this loses no digit.
Input open_losslessly(SourceFlags source) {
  std::error_code ignored;
  const auto can_reread = [&](const std::filesystem::path& path) {
    return path.empty() || (path != "-" && !std::filesystem::is_other(path, ignored));
  };
  if (!can_reread(source.path) || !can_reread(source.labels_path)) {
    source.wide_text = true;
    return Input(source);
  }
  Input usual(source);
  const bool is_typed = is_table(usual.data());
  // Sequences and pictures keep their own type.
  if (is_typed &&
      (usual.data().schema()[0].dtype != DType::f32 || varies(usual.data().schema()[0]))) {
    return usual;
  }
  if (!is_typed && !is_text(usual.data()) && source.labels_path.empty()) return usual;
  source.wide_text = true;
  Input widened(source);
  const Dataset& wide = widened.data();
  Schema doubtful = wide.schema();
  std::erase_if(doubtful, [&](const Field& field) {
    return std::ranges::count(usual.data().schema(), field) > 0;
  });
  if (doubtful.empty()) return usual;
  ProgressBar bar("checking precision");
  Loader loader(wide, {.batch_size = 1, .order = Order::sequential});
  for (const Batch& batch : loader.epoch()) {
    bar.update(loader.position().sample, wide.has_size() ? wide.size() : 0);
    for (const Field& field : doubtful) {
      if (!std::ranges::all_of(values_of<double>(batch[field.name]),
                               is_typed ? is_a_float : survives_as_float)) {
        return widened;
      }
    }
  }
  return usual;
}

Dataset shuffled(const Dataset& data, std::uint64_t seed) {
  if (data.size() < 2) return data;
  const auto [first, second] = data.split(0.5, seed);
  return concat({first, second});
}

}  // namespace

void convert(const SourceFlags& source, const ConvertFlags& flags) {
  const std::string format = flags.format.empty() ? format_named_by(flags.output) : flags.format;
  const Input input = open_losslessly(source);
  const Dataset data = flags.shuffle ? shuffled(input.data(), flags.seed) : input.data();
  print_doubts(input.data());
  const bool derive = format == "idx" && flags.labels_output.empty() && has_field(data, "label");
  const std::string labels_output = derive ? labels_beside(flags.output) : flags.labels_output;
  clean_up_on_interrupt({flags.output, labels_output});
  ProgressBar bar("writing");
  const WriteOptions options{.overwrite = flags.force, .progress = bar.callback()};
  if (format == "lmdb") write_lmdb(data, flags.output, options);
  if (format == "csv") write_csv(data, flags.output, options);
  if (format == "npz") write_npz(data, flags.output, options);
  if (format == "idx") write_idx(data, flags.output, labels_output, options);
  input.print_left_out();
  // No format here has room for them, and without them the numbers mean nothing.
  for (std::size_t label = 0; const std::string& name : data.class_names()) {
    std::fprintf(stderr, "class %zu is %s\n", label++, quoted_name(name).c_str());
  }
}

}  // namespace stoker::cli
