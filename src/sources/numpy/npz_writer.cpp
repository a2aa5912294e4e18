#include "core/messages.hpp"
#include "core/text.hpp"
#include "dataset/pictures.hpp"
#include "io/pending_output.hpp"
#include "io/zip_archive.hpp"
#include "sources/numpy/npy.hpp"
#include "sources/writing.hpp"
#include "stoker/numpy.hpp"

namespace stoker {

void write_npz(const Dataset& given, const std::filesystem::path& path,
               const WriteOptions& options) {
  const Dataset data = of_one_size(given);
  Schema stored = data.schema();
  for (Field& field : stored) {
    if (field.dtype == DType::bf16) field.dtype = DType::f32;
  }
  PendingOutput output(path, options.overwrite);
  const File file = File::create(output.path(), output.name());
  ZipWriter archive(file);
  const auto begin_member = [&](const Field& field, std::int64_t rows) {
    const std::string header = make_npy_header(field, rows);
    archive.begin_member(field.name + ".npy", header.size() + rows * size_of(field));
    archive.write(as_bytes(header));
  };

  // Members follow one another and start with their length, but samples arrive whole. So fields
  // wait in files, except the first of a data set whose size is known.
  const std::size_t direct = data.has_size() ? 1 : 0;
  std::vector<File> waiting;
  while (direct + waiting.size() < stored.size()) {
    waiting.push_back(File::create_nameless(output.path().parent_path()));
  }
  if (direct > 0) begin_member(stored[0], data.size());
  std::vector<std::byte> buffer;
  const std::int64_t rows = write_chunks(data, options, [&](const Chunk& chunk) {
    for (std::size_t field = 0; field < stored.size(); ++field) {
      convert_exactly(chunk, data.schema(), field, stored[field].dtype, buffer, output.name());
      field < direct ? archive.write(buffer) : waiting[field - direct].write(buffer);
    }
  });

  buffer.resize(std::size_t{1} << 20);
  for (std::size_t field = direct; field < stored.size(); ++field) {
    begin_member(stored[field], rows);
    waiting[field - direct].seek(0);
    while (const std::size_t count = waiting[field - direct].read(buffer)) {
      archive.write(std::span(buffer).first(count));
    }
  }
  archive.finish();
  file.sync();
  output.publish();
}

}  // namespace stoker
