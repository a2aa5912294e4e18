// Caffe's lists: on each line the name of a picture, and then perhaps its label.
#include <algorithm>
#include <map>

#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/formats.hpp"
#include "sources/pictures/listing.hpp"

namespace stoker {
namespace {

constexpr std::size_t kLongestListLine = 8192;
constexpr std::string_view kListSeparators = " \t,;";

std::string_view without_padding(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

std::string_view without_quotes(std::string_view text) {
  text = without_padding(text, kListSeparators);
  const bool quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return quoted ? text.substr(1, text.size() - 2) : text;
}

struct ListLine {
  std::string_view name;
  std::string_view label;
  bool has_more_cells;

  // Both may have spaces, so the name ends where it last looks like a picture's. If it nowhere
  // does, the label is the last word, as in Caffe.
  explicit ListLine(std::string_view line) {
    constexpr std::size_t kNone = std::string_view::npos;
    line = without_padding(line, kListSeparators);
    std::size_t end = line.size();
    while (end != kNone && !ends_as_picture(line.substr(0, end))) {
      end = end > 0 ? line.find_last_of(kListSeparators, end - 1) : kNone;
    }
    if (end == kNone) end = std::min(line.find_last_of(kListSeparators), line.size());
    name = without_quotes(line.substr(0, end));
    label = without_quotes(line.substr(end));
    const bool quoted = line.ends_with('"') && label.find('"') == std::string_view::npos &&
                        without_padding(line.substr(end), kListSeparators).starts_with('"');
    // After a space, a comma may be part of a name, as in ImageNet's.
    has_more_cells = !quoted && end < line.size() && line[end] != ' ' &&
                     label.find(line[end]) != std::string_view::npos;
  }

  static bool ends_as_picture(std::string_view text) {
    if (text.ends_with('"')) text.remove_suffix(1);
    return has_picture_ending(text.substr(text.size() - std::min<std::size_t>(text.size(), 5)));
  }
};

class ListReader {
 public:
  ListReader(const InputFile& file, const PictureOptions& options)
      : options_(options), name_(file.name()) {
    listing_.description = formatted("list of pictures {}", name_);
    listing_.root = options.root.empty() ? file.file().path().parent_path() : options.root;
  }

  Listing read(BufferedInput& input) && {
    constexpr std::int64_t kLinesBetweenReports = 1 << 16;
    if (input.peek(3).starts_with(kByteOrderMark)) input.consume(3);
    for (std::string_view text; !(text = input.peek(kLongestListLine + 2)).empty();) {
      const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
      if (++line_ % kLinesBetweenReports == 0 && options_.progress) options_.progress(line_, 0);
      if (end > kLongestListLine || text.substr(0, end).find('\0') != std::string_view::npos) {
        refuse(formatted("it has a zero byte, or is longer than the limit of {} bytes.",
                         kLongestListLine));
      }
      add(text.substr(0, end));
      input.consume(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    }
    if (options_.progress) options_.progress(line_, line_);
    if (listing_.entries.empty()) throw data_error("{} names no pictures. Check the path.", name_);
    if (!words_.empty()) number_classes();
    return std::move(listing_);
  }

 private:
  [[nodiscard]] std::string place() const { return formatted("{}, line {}", name_, line_); }

  [[noreturn]] void refuse(const std::string& why) const {
    throw data_error("{}: {} Give each line a picture's name, a space and one label.", place(),
                     why);
  }

  [[nodiscard]] bool is_there(std::string_view name) const {
    std::error_code ignored;
    return std::filesystem::is_regular_file(listing_.root / name, ignored);
  }

  void add(std::string_view text) {
    const ListLine line(text);
    if (line.name.empty() || (text.starts_with('#') && !is_there(line.name))) return;
    const std::optional<std::int64_t> number = parse_label(line.label);
    if (listing_.entries.empty() && !start_with(line, number.has_value())) return;
    if (line.label.empty() == listing_.has_labels) {
      refuse(listing_.has_labels ? "it has no label, and the first line has."
                                 : "it has a label, and the first line has none.");
    }
    if (line.has_more_cells) refuse("it has more than two cells.");
    std::int64_t label = number.value_or(0);
    if (listing_.has_labels && !has_numbers_) {
      if (options_.classes.empty() && is_numeric(line.label)) {
        refuse(formatted("the label {} is neither one integer nor, like the others, a name.",
                         in_quotes(line.label)));
      }
      const auto [word, is_new] = words_.emplace(line.label, words_.size());
      if (is_new && !options_.classes.empty()) {
        number_of_class(options_.classes, word->first, place());
      }
      label = word->second;
    } else if (listing_.has_labels && !number) {
      refuse(formatted("the label {} is no integer, and the first is.", in_quotes(line.label)));
    }
    listing_.entries.push_back({listing_.names.add(line.name), label});
  }

  // Targets, boxes and several labels would otherwise each become a class.
  static bool is_numeric(std::string_view label) {
    return label.find_first_not_of("0123456789+-.eE \t,;") == std::string_view::npos &&
           label.find_first_of("0123456789") != std::string_view::npos;
  }

  // Returns false for a header.
  bool start_with(const ListLine& line, bool has_number) {
    if (!is_there(line.name)) {
      if (!has_header_ && !has_number && !has_picture_ending(line.name)) {
        listing_.description += formatted("\n  line {} is taken for a header", line_);
        has_header_ = true;
        return false;
      }
      throw data_error("{}: there is no file {}. Set {} to the folder that the names start from.",
                       place(), quoted_path(listing_.root / line.name), Option("root"));
    }
    listing_.has_labels = !line.label.empty();
    has_numbers_ = has_number && std::ranges::count(options_.classes, line.label) == 0;
    if (has_numbers_) listing_.classes = options_.classes;
    return true;
  }

  void number_classes() {
    listing_.classes = options_.classes;
    std::vector<std::int64_t> numbers(words_.size());
    for (const auto& [word, met] : words_) {
      if (options_.classes.empty()) listing_.classes.push_back(word);
      numbers[met] = options_.classes.empty() ? std::ssize(listing_.classes) - 1
                                              : number_of_class(options_.classes, word, name_);
    }
    for (Listing::Entry& entry : listing_.entries) entry.label = numbers[entry.label];
  }

  const PictureOptions& options_;
  std::string name_;
  Listing listing_;
  std::int64_t line_ = 0;
  bool has_header_ = false;
  bool has_numbers_ = false;
  std::map<std::string, std::int64_t> words_;  // in which order each was met
};

}  // namespace

Listing read_list(InputFile file, const PictureOptions& options) {
  const std::string encoding = encoding_of(file.head());
  if (encoding != "utf-8") file.decode_from({encoding, true});
  return ListReader(file, options).read(file.input());
}

bool looks_like_list(std::string_view head) {
  const auto starts_with_entry = [](std::string_view text) {
    const ListLine line(text.substr(0, text.find_first_of("\r\n")));
    return has_picture_ending(line.name) && !line.label.empty() &&
           line.name.find_first_of("\t,;") == std::string_view::npos &&
           line.label.find_first_of(kListSeparators) == std::string_view::npos;
  };
  return starts_with_entry(head) || starts_with_entry(head.substr(head.find('\n') + 1));
}

}  // namespace stoker
