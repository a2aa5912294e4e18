// Which files make up a table.
#include <algorithm>
#include <array>

#include "core/messages.hpp"
#include "sources/pictures/shard_names.hpp"
#include "sources/tables/metadata.hpp"
#include "sources/tables/table_files.hpp"

namespace stoker::tables {
namespace {

namespace fs = std::filesystem;

bool has_entry(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::optional<Format> format_by_ending(const fs::path& path) {
  const std::string ending = lower_case(path.extension().native());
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

// As Arrow and Spark do, this passes over names that start with a dot or an underscore.
FoundParts walk(const fs::path& folder) {
  FoundParts found;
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
    if (std::error_code ignored; next->is_directory(ignored)) continue;
    const std::optional<Format> format = format_by_ending(path);
    if (format == Format::arrow) found.arrow.push_back(path);
    if (format == Format::parquet || is_bare_parquet(*next)) found.parquet.push_back(path);
    if (std::max(found.parquet.size(), found.arrow.size()) > kMostShards) {
      throw data_error(
          "{} has more than the limit of {} parts. Join small ones, or open a subfolder.",
          quoted_path(folder), kMostShards);
    }
  }
  if (error) throw_system_error("list", quoted_path(folder), error.value());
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

// The split that a part's path names, as in test/0.parquet or data/train-00000-of-00001.parquet.
std::string split_of(const fs::path& relative) {
  constexpr auto kSplits =
      std::to_array<std::string_view>({"train", "test", "validation", "valid", "val", "dev"});
  for (const fs::path& step : relative) {
    std::string word = lower_case(step.native().substr(0, step.native().find_first_of("-_.")));
    if (std::ranges::count(kSplits, word) > 0) return word;
  }
  return {};
}

// Folders whose parts, taken together, would give wrong rows without a word.
void refuse_mixed_folder(const PartList& list) {
  const std::string name = quoted_path(list.path);
  if (has_entry(list.path / "_delta_log") || has_entry(list.path / ".hoodie")) {
    throw data_error(
        "{} is a Delta or Hudi table, which keeps parts that were deleted. Export it as plain "
        "Parquet.",
        name);
  }
  if (has_entry(list.path / "dataset_dict.json")) {
    throw data_error("{} holds the splits of a data set. Open one, such as {}.", name,
                     quoted_path(list.files.back().parent_path()));
  }
  std::string first;
  for (const fs::path& file : list.files) {
    const std::string split = split_of(file.lexically_relative(list.path));
    if (first.empty()) first = split;
    if (split.empty() || split == first) continue;
    throw data_error(
        "{} has parts named {} and {}, which seem to be different splits. Open one file or "
        "subfolder, or name the parts by a pattern such as "
        "train-{{00000..00003}}-of-00004.parquet.",
        name, first, split);
  }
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
