#include "stoker/open.hpp"

#include "core/messages.hpp"
#include "sources/formats.hpp"

namespace stoker {

Dataset open(const std::filesystem::path& path, const OpenOptions& options) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return open_lmdb(path, options.lmdb);
  InputFile file(path);
  file.guess_early();
  const Format format = signature_of(file.head()).format;
  // A first label and pixels of 0, 0, 8, 3 spell IDX's signature, but CIFAR's size then tells.
  if ((format == Format::unknown || format == Format::idx) && !looks_like_idx(file) &&
      (options.cifar.classes || looks_like_cifar(file))) {
    return read_cifar(std::move(file), options.cifar);
  }
  // Options that say how text is written vouch for it, whatever it looks like.
  const bool vouched = format == Format::unknown && (options.csv.encoding || options.csv.delimiter);
  if (vouched || format == Format::text) return read_text(std::move(file), options.csv);
  if (format == Format::idx) return read_idx(std::move(file), false);
  if (format == Format::npy) return read_npy(std::move(file));
  if (format == Format::zip) return read_npz(std::move(file), options.npz);
  if (format != Format::lmdb) refuse_format(file, "text, LMDB, IDX, npy, npz or CIFAR");
  if (file.is_plain()) return open_lmdb(path, options.lmdb);
  throw data_error(
      "{} is an LMDB database, which cannot be read from a pipe or while gzipped. Unpack it to a "
      "file.",
      file.name());
}

}  // namespace stoker
