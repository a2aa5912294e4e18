#include <algorithm>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "sources/idx/idx_types.hpp"
#include "sources/openers.hpp"
#include "sources/signature.hpp"
#include "sources/strided_array.hpp"
#include "stoker/idx.hpp"

namespace stoker {
namespace {

ArrayHeader read_header(InputFile& file) {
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
  return {{.dtype = std::ranges::find(kIdxTypes, head[2], &IdxType::code)->dtype,
           .rows = extents[0],
           .shape = {extents.begin() + 1, extents.end()},
           .swapped = true},
          bytes};
}

}  // namespace

bool looks_like_idx(InputFile& file) {
  try {
    const ArrayHeader header = read_header(file);
    const std::size_t size = header.bytes + header.layout.checked_bytes(file.name());
    return !file.is_plain() || size == file.size_on_disk();
  } catch (const DataError&) {
    return false;
  }
}

Dataset read_idx(InputFile& file, bool add_channel) {
  auto [layout, header_bytes] = read_header(file);
  const std::size_t bytes = layout.checked_bytes(file.name());
  const SharedBytes contents = file.exactly(header_bytes + bytes, layout.summary());
  if (add_channel && layout.shape.size() == 2) layout.shape.insert(layout.shape.begin(), 1);
  return array_dataset(contents.part(header_bytes, bytes), layout,
                       formatted("{}IDX {}", file.is_gzip() ? "gzipped " : "", file.name()));
}

Dataset open_idx(const std::filesystem::path& path) {
  InputFile file(path);
  return read_idx(file, false);
}

Dataset open_idx(const std::filesystem::path& images, const std::filesystem::path& labels) {
  InputFile image_file(images);
  const Dataset pictures = read_idx(image_file, true);
  const Dataset answers = open_idx(labels);
  if (pictures.schema()[0].shape.empty() && answers.schema()[0].shape.size() >= 2) {
    throw data_error("open_idx: {} holds scalars and {} pictures of {}. Give the images first.",
                     quoted_path(images), quoted_path(labels), answers.schema()[0].shape);
  }
  return zip(pictures, answers);
}

}  // namespace stoker
