#include "stoker/open.hpp"

#include "core/messages.hpp"
#include "sources/format_options.hpp"
#include "sources/formats.hpp"
#include "sources/hdf5/hdf5.hpp"
#include "sources/pictures/listing.hpp"
#include "sources/sequences/tokens.hpp"
#include "sources/shard_names.hpp"
#include "sources/tables/table_files.hpp"

namespace stoker {
namespace {

// A chart or a preview beside a table must not pass for the data.
void require_no_parts_beside(const std::filesystem::path& path, std::size_t pictures) {
  constexpr std::size_t kMostStrayPictures = 20;
  if (pictures > kMostStrayPictures) return;
  const auto parts = tables::list_parts(path);
  if (!parts) return;
  throw data_error(
      "{} has {} parts of a table and {} pictures, and either could be the data. Move one kind "
      "away, or name the parts by a pattern such as a-{{0..3}}.parquet.",
      quoted_path(path), parts->files.size(), pictures);
}

[[noreturn]] void refuse_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().extension() != ".h5" && entry.path().extension() != ".hdf5") continue;
    throw data_error(
        "{} is a folder of HDF5 files. Open one, or a text file that lists them, one a line.",
        quoted_path(folder));
  }
  const bool leveldb = std::filesystem::exists(folder / "CURRENT", ignored);
  throw data_error(
      "{} is a folder with no pictures, no tar shards, no parts of a table and no data.mdb. {}",
      quoted_path(folder),
      leveldb ? "It seems to be a LevelDB; convert it to LMDB." : "Name a file in it.");
}

// Pictures come before shards, since an archive often stays beside what was unpacked from it. Both
// come before tables, which often describe them.
Dataset open_folder(const std::filesystem::path& path, const OpenOptions& options) {
  if (std::error_code ignored; std::filesystem::exists(path / "data.mdb", ignored)) {
    return open_lmdb(path, options.lmdb);
  }
  const std::size_t shards = shards_in(path).size();
  Listing listing = list_folder(path, options.pictures);
  if (listing.entries.empty()) {
    if (shards > 0) return open_tar(path, options_for_tar(options, path));
    const auto parts = tables::list_parts(path);
    if (parts) return open_parts(*parts, options_for_table(options, path));
    refuse_folder(path);
  }
  require_no_parts_beside(path, listing.entries.size());
  constexpr std::size_t kFewestPicturesInAShard = 10;
  if (listing.entries.size() < shards * kFewestPicturesInAShard) {
    throw data_error(
        "{} has {} tar files and {} pictures, and either could be the data. Move one kind away, or "
        "name the shards by a pattern such as a-{{00..63}}.tar.",
        quoted_path(path), shards, listing.entries.size());
  }
  if (shards > 0) {
    listing.description += doubt_line(
        "{} has tar files too, which are left out. To open them, name them by a pattern such as "
        "a-{{00..63}}.tar.",
        quoted_path(path));
  }
  return open_listing(std::move(listing), options.pictures);
}

// Options for text say that it is a table, whatever its first line has. So does a first column with
// no name, which is an index as pandas writes it.
bool is_list(InputFile& file, const OpenOptions& options) {
  if (!options.pictures.root.empty()) return true;
  const CsvOptions& csv = options.csv;
  const std::string_view head = file.head();
  const std::size_t first_name = head.find_first_not_of("\"\xef\xbb\xbf");
  return (!csv.label.columns || csv.label.columns->empty()) && csv.skip.empty() &&
         csv.data.empty() && csv.categorical.empty() && !csv.index_column && !csv.header &&
         !csv.skip_lines && !csv.missing && head.find_first_of(",;\t") != first_name &&
         looks_like_list(head);
}

Dataset open_by_content(const std::filesystem::path& path, const OpenOptions& options) {
  InputFile file(megatron_index_or(path));
  file.guess_early();
  const Format format = signature_of(file.head()).format;
  if (format == Format::parquet || format == Format::arrow) {
    return tables::read_table(std::move(file), format, options_for_table(options, path));
  }
  if (options.stream) return read_text_forwards(std::move(file), options_for_text(options, path));
  if (format == Format::tokens) return read_tokens(std::move(file));
  if (is_hdf5(file)) return read_hdf5(std::move(file), options.hdf5);
  // A first label and pixels of 0, 0, 8, 3 spell IDX's signature, but CIFAR's size then tells.
  if ((format == Format::unknown || format == Format::idx) && !looks_like_idx(file) &&
      (options.cifar.classes || looks_like_cifar(file))) {
    return read_cifar(std::move(file), options.cifar);
  }
  if (is_picture(file)) return read_picture(std::move(file), options.pictures);
  if (format == Format::tar) return read_tar(std::move(file), options_for_tar(options, path));
  if (format == Format::text && is_list(file, options)) {
    return open_listing(read_list(std::move(file), options.pictures), options.pictures);
  }
  // Options that say how text is written vouch for it, whatever it looks like.
  const bool vouched = format == Format::unknown && (options.csv.encoding || options.csv.delimiter);
  if (vouched || format == Format::text) {
    return read_text(std::move(file), options_for_text(options, path));
  }
  if (format == Format::idx) return read_idx(std::move(file), false);
  if (format == Format::npy) return read_npy(std::move(file));
  if (format == Format::zip) return read_npz(std::move(file), options.npz);
  if (format != Format::lmdb) {
    refuse_format(
        file, "text, LMDB, IDX, npy, npz, CIFAR, a picture, tar, tokens, HDF5, Parquet or Arrow");
  }
  if (file.is_plain()) return open_lmdb(path, options.lmdb);
  throw data_error(
      "{} is an LMDB database, which cannot be read from a pipe or while gzipped. Unpack it to a "
      "file.",
      file.name());
}

}  // namespace

Dataset open(const std::filesystem::path& path, const OpenOptions& options) {
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  if (is_folder && !options.stream) return open_folder(path, options);
  if (const auto parts = tables::list_parts(path)) {
    return open_parts(*parts, options_for_table(options, path));
  }
  if (is_shard_pattern(path) && !options.stream) {
    return open_tar(path, options_for_tar(options, path));
  }
  return open_by_content(path, options);
}

}  // namespace stoker
