#include "cli/source.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "cli/output.hpp"
#include "cli/values.hpp"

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

bool says_no_label(const SourceFlags& flags) {
  return flags.label == std::vector<std::string>{"none"};
}

bool wants_no_label(const SourceFlags& flags) {
  return says_no_label(flags) || !flags.labels_path.empty();
}

// One set of flags serves text and tables.
TableOptions table_options_like(const CsvOptions& csv) {
  return {.label = csv.label,
          .shape = csv.shape,
          .classes = csv.classes,
          .skip = csv.skip,
          .missing = csv.missing,
          .label_dtype = csv.label_dtype,
          .target_dtype = csv.target_dtype,
          .progress = csv.progress,
          .data = csv.data,
          .categorical = csv.categorical,
          .vocabularies = csv.vocabularies};
}

OpenOptions options_for(const SourceFlags& flags, const Progress& progress) {
  OpenOptions options = flags.options;
  if (wants_no_label(flags)) {
    options.csv.label = LabelColumn::none();
    options.tar.label = options.npz.label = "";
  } else if (!flags.label.empty()) {
    options.csv.label = LabelColumn(columns_of(flags.label));
    options.tar.label = options.npz.label = flags.label[0];
  }
  options.npz.data = flags.data;
  if (flags.data) options.csv.data = columns_of(split(*flags.data, ","));
  options.csv.categorical = columns_of(flags.categorical);
  if (!flags.vocabularies_path.empty()) {
    options.csv.vocabularies = read_vocabularies(flags.vocabularies_path);
  }
  options.csv.skip = columns_of(flags.skip);
  options.csv.dtype = flags.dtype.value_or(flags.wide_text ? DType::f64 : DType::f32);
  if (options.csv.dtype == DType::f64) options.csv.target_dtype = DType::f64;
  options.csv.shape = options.lmdb.shape = flags.shape;
  options.csv.progress = options.lmdb.progress = progress;
  options.lmdb.dtype = flags.dtype;
  options.pictures.pixels = options.lmdb.pixels.value_or(Pixels::rgb);
  options.pictures.classes = options.csv.classes;
  options.pictures.bgr = options.lmdb.bgr;
  options.pictures.progress = progress;
  options.tar.data = options.npz.data;
  options.hdf5 = {options.npz.data, options.npz.label};
  options.tar.pictures = options.pictures;
  options.table = table_options_like(options.csv);
  options.table.dtype = flags.wide_text ? options.csv.dtype : flags.dtype;
  options.table.pictures = options.pictures;
  if (!flags.labels_path.empty()) {
    options.table.classes = {};
    options.table.label_dtype = {};
    options.pictures.classes = options.tar.pictures.classes = options.table.pictures.classes = {};
  }
  if (!flags.key_prefix.empty() || !flags.skip_keys.empty()) {
    options.lmdb.key_filter = [prefix = flags.key_prefix,
                               skipped = flags.skip_keys](std::string_view key) {
      return key.starts_with(prefix) && std::ranges::count(skipped, key) == 0;
    };
  }
  return options;
}

bool is_among(const Dataset& data, std::string_view formats) {
  const std::size_t split = formats.find(" or ");
  if (split == std::string_view::npos) return format_of(data).find(formats) != std::string::npos;
  return is_among(data, formats.substr(0, split)) || is_among(data, formats.substr(split + 4));
}

// `labels` is the data set that the labels come from, which may be `data`.
void refuse_idle_flags(const SourceFlags& flags, const Dataset& data, const Dataset& labels) {
  const auto refuse = [&](const std::string& flag, bool of_labels) {
    const bool other_file = of_labels && !flags.labels_path.empty();
    throw OptionError(fmt::format("{} has no meaning for {}, which is {}. Leave it out.", flag,
                                  (other_file ? flags.labels_path : flags.path).string(),
                                  format_of(other_file ? labels : data)));
  };
  for (const auto& [flag, meant_for] : flags.format_bound) {
    const bool suits_labels = meant_for == "text" || flag == "--skip" || flag == "--missing";
    const bool for_labels = suits_labels && is_among(labels, meant_for);
    if (!is_among(data, meant_for) && !for_labels) refuse(flag, false);
  }
  if (is_among(labels, kColumnFormats)) return;
  const bool has_members = is_among(labels, "npz or tar or HDF5") && flags.label.size() == 1;
  if (!flags.label.empty() && !says_no_label(flags) && !has_members) refuse("--label", true);
  if (!flags.options.csv.classes.empty() && !is_among(labels, "picture or tar")) {
    refuse("--classes", true);
  }
  if (flags.options.csv.label_dtype) refuse("--label-dtype", true);
}

// The flags for text go to the labels if the data has no use for them.
OpenOptions label_options_for(const SourceFlags& flags, const Dataset& data) {
  const CsvOptions& given = flags.options.csv;
  OpenOptions options{.csv = {.classes = given.classes, .label_dtype = given.label_dtype}};
  if (!is_text(data)) {
    options.csv = given;
    if (!is_table(data)) options.csv.skip = columns_of(flags.skip);
  }
  options.csv.target_dtype = flags.wide_text || flags.dtype == DType::f64 ? DType::f64 : DType::f32;
  options.csv.label = flags.label.empty() ? LabelColumn(-1) : LabelColumn(columns_of(flags.label));
  if (!flags.label.empty()) options.npz = {.data = flags.label[0], .label = ""};
  options.hdf5 = {options.npz.data, options.npz.label};
  options.table = table_options_like(options.csv);
  return options;
}

// Two tables may or may not share a column of identifiers, and a header.
void share_what_fits(OpenOptions& options, const SourceFlags& flags, const Dataset& data) {
  std::error_code ignored;
  if (!is_text(data) && !is_table(data)) return;
  if (!std::filesystem::is_regular_file(flags.labels_path, ignored)) return;
  for (const Column& column : columns_of(flags.skip)) {
    if (flags.label.empty() || !std::holds_alternative<std::string>(column.id)) continue;
    options.csv.skip.push_back(column);
    options.table.skip.push_back(column);
    try {
      static_cast<void>(open(flags.labels_path, options));
    } catch (const OptionError&) {
      options.csv.skip.pop_back();
      options.table.skip.pop_back();
    } catch (const DataError&) {
      continue;  // a later name may settle it, and else it is thrown again
    }
  }
  const std::optional<bool> header = flags.options.csv.header;
  if (header && data.has_size() && open(flags.labels_path, options).size() != data.size()) {
    options.csv.header = header;
  }
}

// A lone column of text is a label of whatever kind. Several with no names are a row of targets.
Dataset open_labels(const SourceFlags& flags, const Dataset& data) {
  if (says_no_label(flags)) throw OptionError("--label none contradicts --labels. Leave one out.");
  OpenOptions options = label_options_for(flags, data);
  share_what_fits(options, flags, data);
  Dataset labels = open(flags.labels_path, options);
  if (labels.schema().size() == 1) return labels;
  if (!is_text(labels) || !flags.label.empty()) return labels.select({"label"});
  if (options.csv.header.value_or(labels.describe().find("guessed header") != std::string::npos)) {
    throw OptionError(flags.labels_path.string() + " has several named columns, of which one may " +
                      "only identify the rows. Choose with --label.");
  }
  options.csv.label = LabelColumn::none();
  options.csv.dtype = options.csv.label_dtype.value_or(options.csv.target_dtype);
  return open(flags.labels_path, options);
}

// Masks too.
Dataset resized(const Dataset& data, Resize resize) {
  Dataset result = data.resize(resize);
  resize.filter = Filter::nearest;
  for (const Field& field : data.schema()) {
    if (varies(field) && field.name != "data") result = result.resize(resize, field.name);
  }
  return result;
}

// A command may open its source twice, and may be run twice.
void save_vocabularies(const Dataset& data, const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
    return write_vocabularies(data, path);
  }
  if (std::filesystem::is_regular_file(path) && read_vocabularies(path) == data.vocabularies()) {
    return;
  }
  throw DataError(fmt::format(
      "{} holds other vocabularies. Remove it, or use them with --vocabularies.", path.string()));
}

Dataset without_label(const Dataset& data) {
  std::vector<std::string> fields;
  for (const char* name : {"data", "categories"}) {
    if (has_field(data, name)) fields.emplace_back(name);
  }
  return data.select(fields.empty() ? std::vector<std::string>{"data"} : fields);
}

bool has_encoded_records(const Dataset& data) {
  return format_of(data) == "LMDB" &&
         data.describe().find("with encoded pictures") != std::string::npos;
}

}  // namespace

SourceFlags move_resize(SourceFlags flags, Transform& transform) {
  flags.resizes_later = flags.will_resize();
  flags.converts_pictures = true;
  flags.resize.random = transform.resize.random;
  transform.resize = std::exchange(flags.resize, {});
  return flags;
}

Dataset open_source(const SourceFlags& flags) {
  ProgressBar bar("indexing");
  OpenOptions options = options_for(flags, bar.callback());
  Dataset data = flags.raw ? open_raw(flags.path, {"data", *flags.raw, flags.shape})
                           : open(flags.path, options);
  // Only encoded pictures can differ in size, and only they can be opened so.
  if (flags.will_resize() && !options.lmdb.pixels && flags.shape.empty() &&
      has_encoded_records(data)) {
    options.lmdb.pixels = Pixels::rgb;
    data = open(flags.path, options);
  }
  const Dataset labels = flags.labels_path.empty() ? data : open_labels(flags, data);
  refuse_idle_flags(flags, data, labels);
  if (!flags.save_vocabularies_path.empty()) save_vocabularies(data, flags.save_vocabularies_path);
  if (wants_no_label(flags)) data = without_label(data);
  if (!flags.labels_path.empty()) data = zip(data, labels);
  if (!flags.shape.empty()) data = data.reshape(flags.shape);
  if (flags.will_resize() && !flags.resizes_later) data = resized(data, flags.resize);
  if (flags.windows) data = data.windows(*flags.windows);
  if (!has_field(data, "data")) return data;
  const bool converts_later = flags.converts_pictures && varies(data.select({"data"}).schema()[0]);
  return flags.dtype && !converts_later ? data.cast(*flags.dtype) : data;
}

std::string format_of(const Dataset& data) {
  const std::string text = data.describe();
  return text.substr(0, std::min(text.find(" \""), text.find(" standard input")));
}

bool is_text(const Dataset& data) { return format_of(data).ends_with("text"); }

bool is_table(const Dataset& data) { return is_among(data, "Parquet or Arrow"); }

// CLI11's own splitting drops empty words, and so would accept "3,,2".
std::vector<std::string> split(const std::string& text, const char* separators) {
  std::vector<std::string> words;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    words.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

Layout layout_to_show(const Field& field, std::optional<Layout> given) {
  if (varies(field) && given == Layout::hwc) {
    throw OptionError("decoded pictures have their channels first. Leave --stored-layout out.");
  }
  const Shape& shape = field.shape;
  const bool channels_last = shape.size() == 3 && shape[0] > 4 && shape[1] > 1 && shape[2] <= 4;
  return given.value_or(channels_last ? Layout::hwc : Layout::chw);
}

bool has_field(const Dataset& data, std::string_view name) {
  return std::ranges::find(data.schema(), name, &Field::name) != data.schema().end();
}

}  // namespace stoker::cli
