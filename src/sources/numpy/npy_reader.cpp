#include "core/messages.hpp"
#include "sources/numpy/npy_header.hpp"
#include "sources/openers.hpp"
#include "sources/signature.hpp"

namespace stoker {

Dataset read_npy(InputFile& file) {
  if (signature_of(file.head()).format != Format::npy) refuse_format(file, "an npy file");
  const ArrayHeader header = peek_npy_header(file.input(), file.name());
  const std::size_t bytes = header.layout.checked_bytes(file.name());
  const SharedBytes contents = file.exactly(header.bytes + bytes, header.layout.summary());
  return array_dataset(contents.part(header.bytes, bytes), header.layout,
                       formatted("npy {}", file.name()));
}

Dataset open_npy(const std::filesystem::path& path) {
  InputFile file(path);
  return read_npy(file);
}

}  // namespace stoker
