#include "sources/hdf5/hdf5.hpp"

#include <algorithm>

#include "core/messages.hpp"
#include "dataset/view.hpp"
#include "sources/formats.hpp"
#include "sources/hdf5/file_list.hpp"
#include "sources/hdf5/sets.hpp"
#include "sources/hdf5/superblock.hpp"

namespace stoker {
namespace hdf5 {
namespace {

// The same rows under one description. Messages about a row still name its own file.
class Described final : public View {
 public:
  Described(const Dataset& data, std::string description)
      : View(source_of(data), data.schema(), data.size()), description_(std::move(description)) {}

  std::unique_ptr<Reader> open(const Access& access) const override { return base_->open(access); }
  std::string describe() const override { return description_; }
  bool find_adjacent(std::int64_t first, std::int64_t count,
                     std::span<Adjacent> fields) const override {
    return base_->find_adjacent(first, count, fields);
  }

 private:
  std::string description_;
};

Dataset described(const Dataset& data, std::string description, std::size_t packed_bytes) {
  if (const std::size_t limit = BlockCache::shared().limit(); packed_bytes > limit) {
    description += formatted(
        "\n  unpacks to {}, of which {} is kept, so a shuffle unpacks chunks again and again. Read "
        "it in order, cache it, or convert it.",
        readable_bytes(packed_bytes), readable_bytes(limit));
  }
  return make_dataset<Described>(data, std::move(description));
}

bool is_one_file(InputFile& file) {
  return has_signature(file.head()) || (file.is_plain() && has_signature(file.file()));
}

ChosenSets open_file(InputFile& file, const Hdf5Options& options) {
  return open_sets(file.whole(), file.name(), options, BlockCache::shared());
}

class ListOpener {
 public:
  explicit ListOpener(InputFile& list) : name_(list.name()), files_(parse_list(list)) {
    choose_folder(folders_for(list));
  }

  Dataset open(const Hdf5Options& options) {
    constexpr std::size_t kMostDoubts = 4;
    // What is guessed of the first file holds for all.
    const ChosenSets first = open_listed(files_[0], options);
    std::vector<Dataset> parts;
    std::size_t packed_bytes = 0;
    std::size_t doubted = 0;
    for (const ListedFile& file : files_) {
      const ChosenSets sets = parts.empty() ? first : open_listed(file, first.names);
      if (sets.data.schema() != first.data.schema()) {
        throw data_error(
            "{}, line {}: {} has {}, but {} has {}. Save the sets of all files with one type and "
            "shape.",
            name_, file.line, quoted_path(file.name), list_of(sets.data.schema()),
            quoted_path(files_[0].name), list_of(first.data.schema()));
      }
      parts.push_back(sets.data);
      packed_bytes += sets.packed_bytes;
      if (!sets.doubts.empty() && doubted++ < kMostDoubts) doubts_ += sets.doubts;
    }
    if (doubted > kMostDoubts) {
      doubts_ += doubt_line("{} has {} more such files. Open each to see what may be wrong.", name_,
                            doubted - kMostDoubts);
    }
    return described(concat(parts),
                     formatted("HDF5 list {}{}\n  {} {}, of which the first is {}{}{}", name_,
                               first.guesses, parts.size(), parts.size() > 1 ? "files" : "file",
                               quoted_path(path_of(files_[0])), first.storage, doubts_),
                     packed_bytes);
  }

 private:
  // One folder serves all names, so that files from two places are never mixed.
  void choose_folder(const std::vector<std::filesystem::path>& folders) {
    const auto relative = std::ranges::find_if(
        files_, [](const ListedFile& file) { return !file.name.starts_with('/'); });
    if (relative == files_.end()) return;
    std::error_code ignored;
    const auto has_it = [&](const std::filesystem::path& folder) {
      return std::filesystem::exists(folder / relative->name, ignored);
    };
    const auto found = std::ranges::find_if(folders, has_it);
    folder_ = found != folders.end() ? *found : folders[0];
    const std::filesystem::path other = folders.back() / relative->name;
    if (has_it(folders.back()) &&
        !std::filesystem::equivalent(path_of(*relative), other, ignored)) {
      doubts_ = doubt_line(
          "{}, line {}: {} is read, but the working folder has a {} too, which Caffe would read. "
          "Give full paths.",
          name_, relative->line, quoted_path(path_of(*relative)), quoted_path(relative->name));
    }
  }

  [[nodiscard]] std::filesystem::path path_of(const ListedFile& file) const {
    return folder_ / file.name;
  }

  [[nodiscard]] ChosenSets open_listed(const ListedFile& listed, const Hdf5Options& options) const {
    const std::filesystem::path path = path_of(listed);
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) {
      throw data_error(
          "{}, line {}: there is no file {}. Give each line one full path, or let all start from "
          "the list's folder, or all from the working one.",
          name_, listed.line, quoted_path(path));
    }
    try {
      InputFile file(path);
      if (!is_one_file(file)) refuse_format(file, "an HDF5 file");
      return open_file(file, options);
    } catch (const OptionError& error) {
      throw option_error("{}, line {}: {}", name_, listed.line, error);
    } catch (const StorageError& error) {
      throw StorageError(formatted("{}, line {}: {}", name_, listed.line, error));
    } catch (const DataError& error) {
      throw data_error("{}, line {}: {}", name_, listed.line, error);
    }
  }

  std::string name_;
  std::vector<ListedFile> files_;
  std::filesystem::path folder_;
  std::string doubts_;
};

}  // namespace
}  // namespace hdf5

bool is_hdf5(InputFile& file) {
  const Format format = signature_of(file.head()).format;
  // An archive may hold an HDF5 file just where one would follow a user block.
  if (format == Format::tar || format == Format::zip || format == Format::lmdb) return false;
  return hdf5::is_one_file(file) || (format == Format::text && hdf5::starts_as_list(file));
}

Dataset read_hdf5(InputFile file, const Hdf5Options& options) {
  const bool one_file = hdf5::is_one_file(file);
  if (!one_file && signature_of(file.head()).format != Format::text) {
    refuse_format(file, "an HDF5 file or a list of them");
  }
  hdf5::require_library(file.name());
  if (!one_file) return hdf5::ListOpener(file).open(options);
  const hdf5::ChosenSets sets = hdf5::open_file(file, options);
  return hdf5::described(
      sets.data, formatted("HDF5 {}{}{}{}", file.name(), sets.guesses, sets.storage, sets.doubts),
      sets.packed_bytes);
}

Dataset open_hdf5(const std::filesystem::path& path, const Hdf5Options& options) {
  return read_hdf5(InputFile(path), options);
}

}  // namespace stoker
