#include "sources/hdf5/file_list.hpp"

#include <algorithm>
#include <array>

#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/formats.hpp"
#include "sources/hdf5/superblock.hpp"

namespace stoker::hdf5 {
namespace {

// Empty for a blank line or a comment. Lists that were joined have byte-order marks within.
std::string_view name_on(std::string_view line) {
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  if (line.starts_with('#')) return {};
  const bool quoted = line.size() >= 2 && line.starts_with('"') && line.ends_with('"');
  return quoted ? line.substr(1, line.size() - 2) : line;
}

std::size_t line_length(std::string_view text) {
  const auto ends_line = [](char letter) { return letter == '\n' || letter == '\r'; };
  return std::ranges::find_if(text, ends_line) - text.begin();
}

// The file must stay as it is for other formats, so UTF-16 is not decoded. Without its zero bytes,
// it shows the ending of a name.
std::string first_name(std::string_view head) {
  std::string text(head);
  if (encoding_of(head) != "utf-8") {
    std::erase_if(text,
                  [](char letter) { return letter == 0 || letter == '\xfe' || letter == '\xff'; });
  }
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t length = line_length(rest);
    const std::string_view name = name_on(rest.substr(0, length));
    if (!name.empty()) return std::string(name);
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
  return {};
}

bool has_usual_ending(std::string_view name) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(std::array{".h5", ".hdf5", ".hdf", ".he5"},
                             [&](const char* ending) { return lower.ends_with(ending); });
}

bool leads_to_hdf5(const std::filesystem::path& path) try {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && has_signature(File::open(path));
} catch (const DataError&) {
  return false;
}

}  // namespace

bool starts_as_list(InputFile& file) {
  const std::string name = first_name(file.head());
  // The last cell of a table's line may be such a name too.
  if (has_usual_ending(name) && name.find_first_of(",;\t") == std::string::npos) return true;
  return std::ranges::any_of(folders_for(file), [&](const std::filesystem::path& folder) {
    return leads_to_hdf5(folder / name);
  });
}

std::vector<ListedFile> parse_list(InputFile& file) {
  const std::string encoding = encoding_of(file.head());
  if (encoding != "utf-8") file.decode_from({encoding, true});
  BufferedInput& input = file.input();
  std::vector<ListedFile> files;
  std::size_t bytes = 0;
  for (std::int64_t line = 1;; ++line) {
    const std::string_view text = input.peek(kLongestLine + 2).substr(0, kLongestLine + 2);
    if (text.empty()) break;
    const std::size_t length = line_length(text);
    if (length > kLongestLine || text.substr(0, length).find('\0') != std::string_view::npos) {
      throw data_error(
          "{}, line {}: it has a zero byte, or is longer than the limit of {} bytes. Give each "
          "line the name of one HDF5 file.",
          file.name(), line, kLongestLine);
    }
    const std::string_view name = name_on(text.substr(0, length));
    if (!name.empty()) files.push_back({std::string(name), line});
    const std::size_t used =
        std::min(length + (text.substr(length).starts_with("\r\n") ? 2 : 1), text.size());
    input.consume(used);
    bytes += used;
    if (files.size() > kMostFiles || bytes > kLargestList) {
      throw data_error(
          "{}, line {}: the list is over the limit of {} files or {}. Join the files into fewer.",
          file.name(), line, kMostFiles, readable_bytes(kLargestList));
    }
  }
  if (files.empty()) throw data_error("{} names no HDF5 files. Check the path.", file.name());
  return files;
}

std::vector<std::filesystem::path> folders_for(const InputFile& list) {
  if (!list.can_reopen()) return {"."};
  return {list.file().path().parent_path(), "."};
}

}  // namespace stoker::hdf5
