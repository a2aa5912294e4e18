#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_file.hpp"
#include "sources/pictures/name_pool.hpp"
#include "stoker/pictures.hpp"

namespace stoker {

/// The files of a data set of pictures.
struct Listing {
  struct Entry {
    std::size_t name;  ///< In `names`, and relative to `root`.
    std::int64_t label;
  };

  std::string description;
  std::filesystem::path root{};
  NamePool names{};
  std::vector<Entry> entries{};
  bool has_labels = false;
  std::vector<std::string> classes{};
};

/// It has no entries if there are no pictures.
Listing list_folder(const std::filesystem::path& folder, const PictureOptions& options);

Listing read_list(InputFile file, const PictureOptions& options);
/// Whether `head` has, first or after a header, a line of a picture's name and one word.
bool looks_like_list(std::string_view head);

Dataset open_listing(Listing listing, const PictureOptions& options);
/// `file`, which is one picture.
Dataset read_picture(InputFile file, const PictureOptions& options);

/// Whether the name ends as a picture's does, even one that cannot be decoded.
bool has_picture_ending(std::string_view name);

/// A decimal integer, with any sign and space around it.
std::optional<std::int64_t> parse_label(std::string_view text);

/// Throws OptionError if `root` is set, since `what` is no list.
void require_no_root(const PictureOptions& options, std::string_view what);

/// The number of `name` among `classes`. Throws a DataError that starts with `place` if it has
/// none.
std::int64_t number_of_class(const std::vector<std::string>& classes, const std::string& name,
                             std::string_view place);

}  // namespace stoker
