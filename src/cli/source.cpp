#include "cli/source.hpp"

#include <algorithm>
#include <charconv>

#include "cli/output.hpp"

namespace stoker::cli {
namespace {

std::vector<Column> columns_of(const std::vector<std::string>& words) {
  std::vector<Column> columns;
  for (const std::string& word : words) {
    std::int64_t index = 0;
    const char* const end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data(), end, index);
    columns.push_back(stop == end && error == std::errc() ? Column(index) : Column(word));
  }
  return columns;
}

bool wants_no_label(const SourceFlags& flags) {
  return flags.label == std::vector<std::string>{"none"} || !flags.labels_path.empty();
}

OpenOptions options_for(const SourceFlags& flags, const Progress& progress) {
  OpenOptions options = flags.options;
  if (wants_no_label(flags)) {
    options.csv.label = LabelColumn::none();
    options.npz.label = "";
  } else if (!flags.label.empty()) {
    options.csv.label = LabelColumn(columns_of(flags.label));
    options.npz.label = flags.label[0];
  }
  options.csv.skip = columns_of(flags.skip);
  options.csv.dtype = flags.dtype.value_or(flags.wide_text ? DType::f64 : DType::f32);
  if (options.csv.dtype == DType::f64) options.csv.target_dtype = DType::f64;
  options.csv.shape = options.lmdb.shape = flags.shape;
  options.csv.progress = options.lmdb.progress = progress;
  options.lmdb.dtype = flags.dtype;
  if (!flags.key_prefix.empty()) {
    options.lmdb.key_filter = [prefix = flags.key_prefix](std::string_view key) {
      return key.starts_with(prefix);
    };
  }
  return options;
}

void refuse_idle_flags(const SourceFlags& flags, const Dataset& data) {
  const std::string format = format_of(data);
  const auto refuse = [&](const std::string& flag) {
    throw OptionError(flag + " has no meaning for " + flags.path.string() + ", which is " + format +
                      ". Leave it out.");
  };
  for (const auto& [flag, meant_for] : flags.format_bound) {
    if (format.find(meant_for) == std::string::npos) refuse(flag);
  }
  const bool has_columns = format.ends_with("text") || (format == "npz" && flags.label.size() == 1);
  if (!flags.label.empty() && !wants_no_label(flags) && !has_columns) refuse("--label");
  if (format.ends_with("text") || !flags.labels_path.empty()) return;
  if (!flags.options.csv.classes.empty()) refuse("--classes");
  if (flags.options.csv.label_dtype) refuse("--label-dtype");
}

// A lone column of text is a label of whatever kind. Several are a row of targets.
Dataset open_labels(const SourceFlags& flags) {
  const CsvOptions& given = flags.options.csv;
  const DType real = flags.wide_text || flags.dtype == DType::f64 ? DType::f64 : DType::f32;
  OpenOptions options{.csv = {.label = -1,
                              .classes = given.classes,
                              .label_dtype = given.label_dtype,
                              .target_dtype = real}};
  Dataset labels = open(flags.labels_path, options);
  if (labels.schema().size() == 1) return labels;
  if (!format_of(labels).ends_with("text")) return labels.select({"label"});
  options.csv.label = LabelColumn::none();
  options.csv.dtype = given.label_dtype.value_or(real);
  return open(flags.labels_path, options);
}

}  // namespace

Dataset open_source(const SourceFlags& flags) {
  ProgressBar bar("indexing");
  const OpenOptions options = options_for(flags, bar.callback());
  Dataset data = flags.stream ? stream_csv(flags.path, options.csv) : open(flags.path, options);
  refuse_idle_flags(flags, data);
  if (wants_no_label(flags)) data = data.select({"data"});
  if (!flags.labels_path.empty()) data = zip(data, open_labels(flags));
  if (!has_field(data, "data")) return data;
  if (!flags.shape.empty()) data = data.reshape(flags.shape);
  return flags.dtype ? data.cast(*flags.dtype) : data;
}

std::string format_of(const Dataset& data) {
  const std::string text = data.describe();
  return text.substr(0, std::min(text.find(" \""), text.find(" standard input")));
}

bool has_field(const Dataset& data, std::string_view name) {
  return std::ranges::find(data.schema(), name, &Field::name) != data.schema().end();
}

}  // namespace stoker::cli
