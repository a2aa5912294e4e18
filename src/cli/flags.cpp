#include "cli/flags.hpp"

#include <charconv>
#include <map>

namespace stoker::cli {
namespace {

using Setter = std::function<void(const std::string&)>;

// All flags go through strings, so that a word means the same whatever CLI11 would make of it.
CLI::Option* add(CLI::App& command, const std::string& flag, const char* value_name,
                 const std::string& help, const Setter& set) {
  return command.add_option_function<std::string>(flag, set, help)->type_name(value_name);
}

template <class Number>
Number number(const std::string& flag, const std::string& word) {
  Number value{};
  const char* const end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, value);
  if (stop != end || error != std::errc()) {
    throw CLI::ValidationError(flag, "\"" + word + "\" is not a number that it takes");
  }
  return value;
}

template <class Number, class Target>
CLI::Option* add_number(CLI::App& command, const std::string& flag, const std::string& help,
                        Target& target) {
  return add(command, flag, "NUMBER", help,
             [flag, &target](const std::string& word) { target = number<Number>(flag, word); });
}

template <class Number>
void add_numbers(CLI::App& command, const std::string& flag, const char* value_name,
                 const std::string& help, std::vector<Number>& target) {
  add(command, flag, value_name, help, [flag, &target](const std::string& text) {
    for (const std::string& word : split(text, ",x")) target.push_back(number<Number>(flag, word));
  });
}

CLI::Option* add_words(CLI::App& command, const std::string& flag, const std::string& help,
                       std::vector<std::string>& target) {
  return add(command, flag, "A,B", help,
             [&target](const std::string& text) { target = split(text, ","); });
}

template <class Value, class Target>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, const std::string& help,
                        Target& target, const std::vector<std::pair<std::string, Value>>& choices) {
  std::string names;
  for (const auto& choice : choices) names += (names.empty() ? "" : ", ") + choice.first;
  return add(command, flag, "WORD", help + ": " + names, [=, &target](const std::string& word) {
    for (const auto& [name, value] : choices) {
      if (name == word) return void(target = value);
    }
    throw CLI::ValidationError(flag, "\"" + word + "\" is not one of " + names);
  });
}

std::vector<std::pair<std::string, DType>> dtype_choices() {
  std::vector<std::pair<std::string, DType>> choices;
  for (int i = 0; i <= static_cast<int>(DType::f64); ++i) {
    choices.emplace_back(name_of(static_cast<DType>(i)), static_cast<DType>(i));
  }
  return choices;
}

char delimiter_named(const std::string& word) {
  const std::map<std::string, char> names = {{"comma", ','}, {"semicolon", ';'},  {"tab", '\t'},
                                             {"\\t", '\t'},  {"whitespace", ' '}, {"space", ' '},
                                             {"pipe", '|'}};
  if (const auto found = names.find(word); found != names.end()) return found->second;
  if (word.size() != 1) {
    throw CLI::ValidationError("--delimiter", "give one character, tab or whitespace");
  }
  return word[0];
}

// Notes that `option`, if it is given, means something only for `format`.
void bind(CLI::Option* option, const char* format, SourceFlags& flags) {
  option->group(std::string("For ") + format)->each([=, &flags](const std::string& /*word*/) {
    flags.format_bound.emplace_back(option->get_name(), format);
  });
}

void add_column_flags(CLI::App& command, SourceFlags& flags) {
  const auto add_path = [&](const std::string& flag, const char* help,
                            std::filesystem::path& path) {
    return add(command, flag, "FILE", help, [&path](const std::string& word) { path = word; })
        ->needs("--categorical");
  };
  for (CLI::Option* option : {
           add_words(command, "--skip", "Columns to leave out, by index or name", flags.skip),
           add_words(command, "--categorical", "Columns whose names are numbered from 1",
                     flags.categorical),
           add_path("--vocabularies", "Number them as in this JSON file", flags.vocabularies_path),
           add_path("--save-vocabularies", "Write such a file", flags.save_vocabularies_path),
           add_number<double>(command, "--missing", "Stands in for missing cells; may be nan",
                              flags.options.csv.missing),
           command.add_flag("--stream", flags.options.stream, "Read forwards, in constant memory"),
       }) {
    bind(option, kColumnFormats, flags);
  }
}

void add_text_flags(CLI::App& command, SourceFlags& flags) {
  CsvOptions& csv = flags.options.csv;
  const std::vector<std::pair<std::string, bool>> yes_no = {{"yes", true}, {"no", false}};
  for (CLI::Option* option : {
           add(command, "--delimiter", "CHAR", "One character, tab or whitespace",
               [&csv](const std::string& word) { csv.delimiter = delimiter_named(word); }),
           add_choice<char>(command, "--decimal", "The decimal mark", csv.decimal,
                            {{"point", '.'}, {"comma", ','}, {".", '.'}, {",", ','}}),
           add_choice(command, "--header", "Whether there is a header", csv.header, yes_no),
           add_number<std::int64_t>(command, "--skip-lines", "Title lines", csv.skip_lines),
           add_choice(command, "--index-column", "Whether column 0 only names rows",
                      csv.index_column, yes_no),
           add_choice(command, "--comments", "Whether lines with # are skipped", csv.comments,
                      yes_no),
           add_choice(command, "--quotes", "Whether \" can enclose a cell", csv.quotes, yes_no),
           add(command, "--encoding", "NAME", "Such as utf-8, latin-1 or any in `iconv -l`",
               [&csv](const std::string& word) { csv.encoding = word; }),
       }) {
    bind(option, "text", flags);
  }
}

void add_picture_flags(CLI::App& command, SourceFlags& flags) {
  OpenOptions& options = flags.options;
  add(command, "--resize", "HxW|SHORT", "The size to give pictures, or their short side",
      [&resize = flags.resize](const std::string& text) {
        const std::vector<std::string> sides = split(text, ",x");
        const auto first = number<std::int64_t>("--resize", sides.front());
        if (sides.size() > 2 || first < 1) {
          throw CLI::ValidationError("--resize", "give a height and a width, or a short side");
        }
        (sides.size() == 1 ? resize.short_side : resize.height) = first;
        if (sides.size() == 2) resize.width = number<std::int64_t>("--resize", sides.back());
      });
  add_choice<Filter>(
      command, "--filter", "To resize with", flags.resize.filter,
      {{"bilinear", Filter::bilinear}, {"bicubic", Filter::bicubic}, {"nearest", Filter::nearest}})
      ->needs("--resize");
  bind(add(command, "--root", "FOLDER", "What the names in a list of pictures start from",
           [&options](const std::string& word) { options.pictures.root = word; }),
       "list or Parquet or Arrow", flags);
  bind(command.add_flag("--exif-orientation", options.pictures.exif_orientation,
                        "Turn JPEGs upright"),
       "picture or tar or Parquet or Arrow", flags);
  for (CLI::Option* option : {
           add_choice<Pixels>(
               command, "--pixels", "What to decode to", options.lmdb.pixels,
               {{"rgb", Pixels::rgb}, {"grey", Pixels::grey}, {"stored", Pixels::stored}}),
           command.add_flag(
               "--bgr", options.lmdb.bgr,
               "Decode pictures to blue, green, red; show draws that order in true colours"),
       }) {
    bind(option, "picture or tar or LMDB or Parquet or Arrow", flags);
  }
}

void add_sequence_flags(CLI::App& command, SourceFlags& flags) {
  add_choice(command, "--raw", "The dtype of a file with no header", flags.raw, dtype_choices());
  const auto add_count = [&](const std::string& flag, const char* help,
                             std::int64_t Windows::*member) {
    return add(command, flag, "NUMBER", help, [flag, member, &flags](const std::string& word) {
      flags.windows = flags.windows.value_or(Windows());
      (*flags.windows).*member = number<std::int64_t>(flag, word);
    });
  };
  add_count("--window", "Rows, or tokens, that make one sample", &Windows::length);
  add_count("--stride", "From one window to the next", &Windows::stride)->needs("--window");
  add_count("--shift", "From a window to its label", &Windows::shift)->needs("--window");
}

}  // namespace

void add_source_flags(CLI::App& command, SourceFlags& flags) {
  OpenOptions& options = flags.options;
  add(command, "path", "PATH", "A file, a folder or a pattern of shards; - is standard input",
      [&flags](const std::string& word) { flags.path = word; })
      ->required();
  add_words(command, "--label", "Columns by index from 0 or by name, a member or set, or none",
            flags.label);
  add(command, "--labels", "FILE", "A file of labels, in place of any that the data has",
      [&flags](const std::string& word) { flags.labels_path = word; });
  add_choice(command, "--dtype", "Of the data", flags.dtype, dtype_choices());
  add_choice(command, "--label-dtype", "Of labels read from text or a table",
             options.csv.label_dtype, dtype_choices());
  add_numbers(command, "--shape", "CxHxW",
              "Of a sample; an LMDB's encoded pictures are resized to it", flags.shape);
  add(command, "--classes", "A,B", "The names of text labels, in order; for CIFAR, 10, 20 or 100",
      [&flags](const std::string& text) {
        if (text == "10" || text == "20" || text == "100") {
          flags.options.cifar.classes = number<int>("--classes", text);
          flags.format_bound.emplace_back("--classes " + text, "CIFAR");
        } else {
          flags.options.csv.classes = split(text, ",");
        }
      });
  command.add_flag("--skip-bad-rows", flags.skip_bad_rows,
                   "Leave out the rows that cannot be read, and say how many");
  add_column_flags(command, flags);
  add_text_flags(command, flags);
  bind(add(command, "--data", "A,B", "The columns, member or set that hold the samples",
           [&flags](const std::string& word) { flags.data = word; }),
       "text or Parquet or Arrow or npz or tar or HDF5", flags);
  for (CLI::Option* option : {
           command.add_option("--database", options.lmdb.database, "A named sub-database"),
           command.add_option("--key-prefix", flags.key_prefix, "Only records whose keys start so"),
           add_words(command, "--skip-keys", "Records to leave out", flags.skip_keys),
       }) {
    bind(option, "LMDB", flags);
  }
  add_picture_flags(command, flags);
  add_sequence_flags(command, flags);
}

void add_order_flags(CLI::App& command, LoaderOptions& options) {
  add_choice<Order>(command, "--order", "Of the samples", options.order,
                    {{"sequential", Order::sequential},
                     {"shuffle", Order::shuffle},
                     {"random", Order::random},
                     {"blocks", Order::blocks}});
  add_number<std::uint64_t>(command, "--seed", "For the order and for augmentation", options.seed);
  add_number<std::int64_t>(command, "--shuffle-window", "Rows to hold when shuffling a stream",
                           options.shuffle_window);
  add_number<std::int64_t>(command, "--block-size", "Rows in a run of the order blocks",
                           options.block_size);
  add_number<int>(command, "--threads", "Workers", options.threads);
}

void add_layout_flag(CLI::App& command, std::optional<Layout>& stored_layout) {
  add_choice<Layout>(command, "--stored-layout", "Of pictures", stored_layout,
                     {{"chw", Layout::chw}, {"hwc", Layout::hwc}});
}

void add_batch_flags(CLI::App& command, LoaderOptions& options) {
  Transform& transform = options.transforms.emplace_back();
  add_number<std::int64_t>(command, "--batch-size", "Samples in a batch", options.batch_size);
  add(command, "--mean", "A,B|FILE", "To subtract: one, one for each channel, or a .binaryproto",
      [&transform](const std::string& text) {
        if (text.ends_with(".binaryproto")) return void(transform.mean = read_caffe_mean(text));
        for (const std::string& word : split(text, ",")) {
          transform.mean.push_back(number<double>("--mean", word));
        }
      });
  add_numbers(command, "--scale", "A,B", "To multiply by: one, or one for each channel",
              transform.scale);
  add(command, "--crop", "HxW", "The size to cut pictures to",
      [&transform](const std::string& text) {
        const std::vector<std::string> sides = split(text, ",x");
        if (sides.size() > 2) throw CLI::ValidationError("--crop", "give a height and a width");
        transform.crop.height = number<std::int64_t>("--crop", sides.front());
        transform.crop.width = number<std::int64_t>("--crop", sides.back());
      });
  add_number<std::int64_t>(command, "--pad", "Zeros to add on each side before cropping",
                           transform.crop.pad);
  command.add_flag("--random-crop", transform.crop.random, "Crop anywhere, not in the centre");
  command.add_flag("--random-resize", transform.resize.random, "Resize a random part")
      ->needs("--resize");
  command.add_flag("--flip", transform.flip, "Mirror half of the pictures");
  add_layout_flag(command, transform.stored_layout);
}

}  // namespace stoker::cli
