// Pictures that are files of their own.
#include "core/messages.hpp"
#include "dataset/internals.hpp"
#include "image/picture_files.hpp"
#include "sources/formats.hpp"
#include "sources/pictures/listing.hpp"

namespace stoker {
namespace {

// A dead entry is a bad row. A whole folder that has gone, as with a lost mount, is not.
File open_listed(const std::filesystem::path& root, const char* name) try {
  return File::open(root / name);
} catch (const StorageError&) {
  std::error_code error;
  const bool is_absent = !std::filesystem::exists(root / name, error) && !error;
  if (!is_absent || std::filesystem::is_empty(root, error) || error) throw;
  throw DataError("there is no such file. Restore it, or leave it out.");
}

std::span<const std::byte> read_picture_file(const std::filesystem::path& root, const char* name,
                                             Scratch::Frame& memory) {
  File file = open_listed(root, name);
  const std::size_t size = file.version() ? file.version()->size : 0;
  if (size > kLargestPictureFile) {
    throw data_error("the file has {}, and the limit is {}. Shrink it, or leave it out.",
                     readable_bytes(size), readable_bytes(kLargestPictureFile));
  }
  const std::span bytes(memory.take<std::byte>(size), size);
  file.read_exactly(bytes);
  return bytes;
}

class ListedPictures final : public RandomAccessSource {
 public:
  /// With `contents`, that is the one picture.
  ListedPictures(Listing listing, const PictureOptions& options, SharedBytes contents = {})
      : RandomAccessSource({}, std::ssize(listing.entries)),
        listing_(std::move(listing)),
        absolute_root_(std::filesystem::current_path() / listing_.root),
        contents_(std::move(contents)),
        files_(
            options, [this](std::int64_t row) { return origin(row); },
            [this](std::int64_t row, Scratch::Frame& memory) {
              if (contents_.owner) return contents_.bytes;
              return read_picture_file(absolute_root_, name_at(row), memory);
            }) {
    if (!listing_.has_labels && !options.classes.empty()) {
      throw option_error("{} has no labels, so {} names nothing. Leave it out.",
                         listing_.description.substr(0, listing_.description.find('\n')),
                         Option("classes"));
    }
    has_pictures_ = true;
    schema_ = {files_.settle("data", *size_, [this](std::int64_t row) { return ref_at(row); })};
    if (listing_.has_labels) schema_.push_back({"label", DType::i64, {}});
  }

  std::string describe() const override { return listing_.description; }
  std::vector<std::string> class_names() const override { return listing_.classes; }
  Storage storage() const override { return {.scratch_bytes = kUsualPictureBytes}; }
  std::string origin(std::int64_t row) const override {
    return quoted_path(listing_.root / name_at(row));
  }

  void read(RowNumbers rows, RowRefs out) const override {
    out.watch(contents_.file);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      store(out[0].claim(i), ref_at(rows[i]));
      if (listing_.has_labels) store(out[1].claim(i), listing_.entries[rows[i]].label);
    }
  }

 private:
  [[nodiscard]] const char* name_at(std::int64_t row) const {
    return listing_.names.at(listing_.entries[row].name);
  }
  [[nodiscard]] PictureRef ref_at(std::int64_t row) const { return {&files_, row}; }

  Listing listing_;
  std::filesystem::path absolute_root_;
  SharedBytes contents_;
  PictureFiles files_;
};

}  // namespace

Dataset open_listing(Listing listing, const PictureOptions& options) {
  return make_dataset<ListedPictures>(std::move(listing), options);
}

Dataset read_picture(InputFile file, const PictureOptions& options) {
  require_no_root(options, file.name());
  Listing listing{"picture " + file.name()};
  const std::filesystem::path& path = file.file().path();
  listing.entries.push_back({listing.names.add(path.empty() ? "-" : path.native()), 0});
  return make_dataset<ListedPictures>(std::move(listing), options, file.whole());
}

Dataset open_pictures(const std::filesystem::path& path, const PictureOptions& options) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    Listing listing = list_folder(path, options);
    if (!listing.entries.empty()) return open_listing(std::move(listing), options);
    throw data_error("{} holds no pictures, at any depth. Check the path.", quoted_path(path));
  }
  InputFile file(path);
  if (is_picture(file)) return read_picture(std::move(file), options);
  if (signature_of(file.head()).format != Format::text) {
    refuse_format(file, "a picture or a list of them");
  }
  return open_listing(read_list(std::move(file), options), options);
}

// A PNM file that could be text needs its name too.
bool is_picture(InputFile& file) {
  return signature_of(file.head()).format == Format::picture ||
         (has_picture_ending(file.file().path().native()) && !picture_kind(file.head()).empty());
}

}  // namespace stoker
