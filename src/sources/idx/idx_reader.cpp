#include <algorithm>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "sources/formats.hpp"
#include "sources/strided_array.hpp"
#include "stoker/idx.hpp"

namespace stoker {
namespace {

ArrayLayout read_header(InputFile& file) {
  const std::string_view head = file.head();
  if (signature_of(head).format != Format::idx) refuse_format(file, "an IDX file");
  const std::size_t rank = static_cast<unsigned char>(head[3]);
  if (rank == 0) {
    throw data_error(
        "{} has no dimension to take samples along. Its header may be damaged; copy it again.",
        file.name());
  }
  const std::size_t bytes = 4 + 4 * rank;
  if (head.size() < bytes) {
    require_size(head.size(), bytes, file.name(), formatted("{} dimensions", rank));
  }
  Shape extents;
  for (std::size_t at = 4; at < bytes; at += 4) {
    extents.push_back(__builtin_bswap32(load<std::uint32_t>(&head[at])));
  }
  return {.dtype = std::ranges::find(kIdxTypes, head[2], &IdxType::code)->dtype,
          .rows = extents[0],
          .shape = {extents.begin() + 1, extents.end()},
          .swapped = true,
          .offset = bytes};
}

}  // namespace

bool looks_like_idx(InputFile& file) {
  try {
    const std::size_t size = read_header(file).checked_bytes(file.name());
    return !file.is_plain() || size == file.size_on_disk();
  } catch (const DataError&) {
    return false;
  }
}

Dataset read_idx(InputFile file, bool add_channel) {
  ArrayLayout layout = read_header(file);
  const SharedBytes contents = file.exactly(layout.checked_bytes(file.name()), layout.summary());
  if (add_channel && layout.shape.size() == 2) layout.shape.insert(layout.shape.begin(), 1);
  return array_dataset(contents, layout,
                       formatted("{}IDX {}", file.is_gzip() ? "gzipped " : "", file.name()));
}

Dataset open_idx(const std::filesystem::path& path) { return read_idx(InputFile(path), false); }

Dataset open_idx(const std::filesystem::path& images, const std::filesystem::path& labels) {
  const Dataset pictures = read_idx(InputFile(images), true);
  const Dataset answers = open_idx(labels);
  if (pictures.schema()[0].shape.empty() && answers.schema()[0].shape.size() >= 2) {
    throw data_error("open_idx: {} holds scalars and {} pictures of {}. Give the images first.",
                     quoted_path(images), quoted_path(labels), answers.schema()[0].shape);
  }
  return zip(pictures, answers);
}

}  // namespace stoker
