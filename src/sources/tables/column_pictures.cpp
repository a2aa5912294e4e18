#include "sources/tables/column_pictures.hpp"

#include "core/messages.hpp"
#include "core/text.hpp"
#include "io/file.hpp"

namespace stoker::tables {

Raster ColumnPictures::pixels(const PictureRef& ref, const ChooseBox& choose,
                              Scratch::Frame& memory) const {
  const std::filesystem::path path = root_ / as_text(ref.file);
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error || size > kLargestPictureFile) {
    throw data_error(
        "the picture is named {}, which is no file of up to {}. Restore it, or set {}.",
        quoted_path(path), readable_bytes(kLargestPictureFile), Option("root"));
  }
  File file = File::open(path);
  const std::span bytes(memory.take<std::byte>(size), size);
  file.read_exactly(bytes);
  return files_.pixels(file_ref(ref.index, bytes), choose, memory);
}

}  // namespace stoker::tables
