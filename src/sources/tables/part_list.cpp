// Which files make up a table.
#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <set>

#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/shard_names.hpp"
#include "sources/tables/metadata.hpp"
#include "sources/tables/table_files.hpp"

namespace stoker::tables {
namespace {

namespace fs = std::filesystem;

bool has_entry(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// As in a.parquet.gzip, which is what pandas' manual calls a Parquet file with gzipped pages.
bool ends_with_codec(const fs::path& path) {
  constexpr auto kCodecs =
      std::to_array<std::string_view>({".gzip", ".gz", ".snappy", ".zstd", ".zst", ".lz4", ".br"});
  return std::ranges::count(kCodecs, lower_case(path.extension().native())) > 0;
}

std::optional<Format> format_by_ending(const fs::path& path) {
  const fs::path name = ends_with_codec(path) ? path.stem() : path;
  const std::string ending = lower_case(name.extension().native());
  if (ending == ".parquet" || ending == ".parq" || ending == ".pq") return Format::parquet;
  if (ending == ".arrow" || ending == ".arrows" || ending == ".feather" || ending == ".ipc") {
    return Format::arrow;
  }
  return std::nullopt;
}

// Hive and Athena give their parts no ending.
bool is_bare_parquet(const fs::directory_entry& entry) {
  std::error_code error;
  if (entry.path().has_extension() || entry.file_size(error) == 0 || error) return false;
  return signature_of(InputFile(entry.path()).head()).format == Format::parquet;
}

struct FoundParts {
  std::vector<fs::path> parquet;
  std::vector<fs::path> arrow;
};

// Links can lead to one folder by several ways, or in a circle.
class VisitedFolders {
 public:
  bool is_new(const fs::path& folder) {
    std::error_code error;
    const auto [first, added] = names_.emplace(fs::canonical(folder, error), folder);
    if (added || error) return true;
    aliases_.emplace(first->second, folder);
    return false;
  }

  void require_one_way_to(const fs::path& part) const {
    for (const auto& [folder, alias] : aliases_) {
      if (!part.native().starts_with((folder / "").native())) continue;
      throw data_error(
          "{} and {} are one folder, whose rows would come twice. Remove the link, or open a "
          "subfolder.",
          quoted_path(folder), quoted_path(alias));
    }
  }

 private:
  std::map<fs::path, fs::path> names_;  // as first met, by the canonical ones
  std::map<fs::path, fs::path> aliases_;
};

// As Arrow and Spark do, this passes over names that start with a dot or an underscore.
FoundParts walk(const fs::path& folder) {
  FoundParts found;
  VisitedFolders visited;
  visited.is_new(folder);
  std::error_code error;
  for (fs::recursive_directory_iterator next(
           folder, fs::directory_options::follow_directory_symlink, error);
       !error && next != fs::recursive_directory_iterator(); next.increment(error)) {
    const fs::path& path = next->path();
    const std::string name = path.filename();
    if (name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos)) {
      next.disable_recursion_pending();
      continue;
    }
    if (std::error_code ignored; next->is_directory(ignored)) {
      if (!visited.is_new(path)) next.disable_recursion_pending();
      continue;
    }
    const std::optional<Format> format = format_by_ending(path);
    // An archive often stays beside what was unpacked from it.
    if (format && ends_with_codec(path) && has_entry(path.parent_path() / path.stem())) continue;
    if (format == Format::arrow) found.arrow.push_back(path);
    if (format == Format::parquet || is_bare_parquet(*next)) found.parquet.push_back(path);
    if (std::max(found.parquet.size(), found.arrow.size()) > kMostShards) {
      throw data_error(
          "{} has more than the limit of {} parts. Join small ones, or open a subfolder.",
          quoted_path(folder), kMostShards);
    }
  }
  if (error) throw_system_error("list", quoted_path(folder), error.value());
  for (const fs::path& part : found.parquet) visited.require_one_way_to(part);
  for (const fs::path& part : found.arrow) visited.require_one_way_to(part);
  return found;
}

// The folder also holds caches of what was computed from it.
std::vector<fs::path> saved_by_hugging_face(const fs::path& folder) {
  if (!has_entry(folder / "state.json")) return {};
  InputFile state(folder / "state.json");
  std::vector<fs::path> files;
  for (const std::string& name :
       parts_in_state(state.input().peek(kMaxMetadataBytes + 1), state.name())) {
    files.push_back(folder / fs::path(name).filename());
    if (files.size() > kMostShards) {
      throw data_error("{} lists more than the limit of {} parts. Save it in fewer.", state.name(),
                       kMostShards);
    }
  }
  return files;
}

// The splits that a part's path names, as in test/0.parquet, train-00000-of-00001.parquet or
// houses_test.parquet. A folder such as `stage=dev_1` names a value instead.
std::set<std::string> splits_in(const fs::path& relative) {
  constexpr auto kSplits = std::to_array<std::string_view>(
      {"train", "training", "test", "testing", "validation", "valid", "val", "dev", "eval"});
  std::set<std::string> splits;
  for (const fs::path& step : relative) {
    if (step.native().find('=') != std::string::npos) continue;
    std::string word;
    for (const char letter : lower_case(step.native()) + '.') {
      if (letter >= 'a' && letter <= 'z') {
        word += letter;
        continue;
      }
      if (std::ranges::count(kSplits, word) > 0) splits.insert(word);
      word.clear();
    }
  }
  return splits;
}

void refuse_several_splits(const PartList& list) {
  std::set<std::string> splits;
  fs::path first;
  for (const fs::path& file : list.files) {
    const fs::path relative = file.lexically_relative(list.path);
    const std::set<std::string> named = splits_in(relative);
    if (named.empty() || named == splits) continue;
    if (!splits.empty()) {
      throw data_error(
          "{} has the parts {} and {}, which seem to be different splits. Open one file or "
          "subfolder, or name the parts by a pattern such as "
          "train-{{00000..00003}}-of-00004.parquet.",
          quoted_path(list.path), quoted_path(first), quoted_path(relative));
    }
    splits = named;
    first = relative;
  }
}

bool is_iceberg_table(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator next(folder / "metadata", error);
       !error && next != fs::directory_iterator(); next.increment(error)) {
    if (next->path().native().ends_with(".metadata.json")) return true;
  }
  return false;
}

// Folders whose parts, taken together, would give wrong rows without a word.
void refuse_mixed_folder(const PartList& list) {
  const std::string name = quoted_path(list.path);
  if (has_entry(list.path / "_delta_log") || has_entry(list.path / ".hoodie") ||
      is_iceberg_table(list.path)) {
    throw data_error(
        "{} is a Delta, Hudi or Iceberg table, which keeps parts that were deleted. Export it as "
        "plain Parquet.",
        name);
  }
  if (has_entry(list.path / "dataset_dict.json")) {
    throw data_error("{} holds the splits of a data set. Open one, such as {}.", name,
                     quoted_path(list.files.back().parent_path()));
  }
  refuse_several_splits(list);
}

// As after a download that broke off, with names such as train-00000-of-00004.parquet.
std::string doubt_missing_parts(const PartList& list) {
  constexpr std::string_view kOf = "-of-";
  const std::string name = list.files[0].filename();
  const std::size_t at = name.rfind(kOf);
  if (at == std::string::npos || at == 0 || name[at - 1] < '0' || name[at - 1] > '9') return {};
  std::size_t total = 0;
  std::from_chars(name.data() + at + kOf.size(), name.data() + name.size(), total);
  if (total <= list.files.size()) return {};
  return doubt_line(
      "{} has only {} of the {} parts that the name {} tells of. Fetch the others, or name those "
      "that you want by a pattern.",
      quoted_path(list.path), list.files.size(), total, in_quotes(name));
}

std::optional<PartList> list_folder_parts(const fs::path& folder, std::optional<Format> format) {
  FoundParts found = walk(folder);
  if (!format && !found.parquet.empty() && !found.arrow.empty()) {
    throw data_error(
        "{} has both Parquet and Arrow files, and either could be the data. Move one kind away.",
        quoted_path(folder));
  }
  PartList list{format.value_or(found.arrow.empty() ? Format::parquet : Format::arrow), folder,
                folder};
  list.files = std::move(list.format == Format::parquet ? found.parquet : found.arrow);
  if (list.files.empty()) return std::nullopt;
  std::ranges::sort(list.files, {}, &fs::path::native);
  refuse_mixed_folder(list);
  if (list.format == Format::arrow) {
    if (auto saved = saved_by_hugging_face(folder); !saved.empty()) list.files = std::move(saved);
  }
  list.doubts = doubt_missing_parts(list);
  return list;
}

}  // namespace

std::optional<PartList> list_parts(const fs::path& path, std::optional<Format> format) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) {
    return list_folder_parts(path, format);
  }
  if (!format) format = format_by_ending(path);
  if (!format || !is_shard_pattern(path)) return std::nullopt;
  const std::vector<std::string> names = expand_braces(path);
  const fs::path fixed = path.native().substr(0, path.native().find('{'));
  return PartList{*format, path, fixed.parent_path(), {names.begin(), names.end()}};
}

}  // namespace stoker::tables
