#include "core/text.hpp"
#include "io/pending_output.hpp"
#include "io/zip_archive.hpp"
#include "sources/numpy/npy_header.hpp"
#include "sources/writing.hpp"
#include "stoker/numpy.hpp"

namespace stoker {

void write_npz(const Dataset& data, const std::filesystem::path& path,
               const WriteOptions& options) {
  Schema stored = data.schema();
  for (Field& field : stored) {
    if (field.dtype == DType::bf16) field.dtype = DType::f32;
  }
  PendingOutput output(path, options.overwrite);
  const File file = File::create(output.path(), output.name());
  ZipWriter archive(file);
  const auto begin_member = [&](const Field& field) {
    archive.begin_member(field.name + ".npy", make_npy_header(field, 0).size());
  };

  // Members follow one another but samples arrive whole, so later fields wait in files.
  std::vector<File> waiting;
  while (waiting.size() + 1 < stored.size()) {
    waiting.push_back(File::create_nameless(output.path().parent_path()));
  }
  std::vector<std::byte> buffer;
  begin_member(stored[0]);
  const std::int64_t rows = write_chunks(data, options, [&](const Chunk& chunk) {
    for (std::size_t field = 0; field < stored.size(); ++field) {
      convert_exactly(chunk, data.schema(), field, stored[field].dtype, buffer, output.name());
      if (field == 0) {
        archive.write(buffer);
      } else {
        waiting[field - 1].write(buffer);
      }
    }
  });
  archive.end_member(as_bytes(make_npy_header(stored[0], rows)));

  buffer.resize(std::size_t{1} << 20);
  for (std::size_t field = 1; field < stored.size(); ++field) {
    begin_member(stored[field]);
    waiting[field - 1].rewind();
    while (const std::size_t count = waiting[field - 1].read(buffer)) {
      archive.write(std::span(buffer).first(count));
    }
    archive.end_member(as_bytes(make_npy_header(stored[field], rows)));
  }
  archive.finish();
  file.sync();
  output.publish();
}

}  // namespace stoker
