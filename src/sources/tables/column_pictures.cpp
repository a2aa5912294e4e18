#include "sources/tables/column_pictures.hpp"

#include "core/messages.hpp"
#include "io/file.hpp"

namespace stoker::tables {

Raster ColumnPictures::pixels(const PictureRef& ref, const ChooseBox& choose,
                              Scratch::Frame& memory) const {
  constexpr std::size_t kLargestPictureFile = std::size_t{1} << 30;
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
  for (std::size_t done = 0; done < size;) {
    const std::size_t count = file.read(bytes.subspan(done));
    if (count == 0) refuse_changed(file.name());
    done += count;
  }
  return files_.pixels(file_ref(ref.index, bytes), choose, memory);
}

}  // namespace stoker::tables
