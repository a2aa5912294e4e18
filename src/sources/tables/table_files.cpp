#include "sources/tables/table_files.hpp"

#include "core/messages.hpp"
#include "core/parallel.hpp"
#include "core/parallel_pass.hpp"
#include "core/text.hpp"
#include "sources/tables/open_table.hpp"

namespace stoker {
namespace tables {
namespace {

std::string format_name(Format format) { return format == Format::parquet ? "Parquet" : "Arrow"; }

Part examine_part(InputFile file, Format format) {
  if (signature_of(file.head()).format != format) {
    refuse_format(file,
                  format == Format::parquet ? "a Parquet file" : "an Arrow IPC file or stream");
  }
  Part part{.name = file.name(), .contents = file.whole()};
  (format == Format::parquet ? examine_parquet : examine_ipc)(part);
  return part;
}

// A stream has no footer, and its mark for the end is optional.
std::string doubt_open_end(const Part& part) {
  constexpr std::string_view kEnd("\xff\xff\xff\xff\0\0\0\0", 8);
  const std::string_view bytes = as_text(part.contents.bytes);
  if (!bytes.starts_with(kEnd.substr(0, 4)) || bytes.ends_with(kEnd)) return {};
  return doubt_line(
      "{} lacks the mark that ends a stream, so it may be cut short. Check that whatever wrote it "
      "finished.",
      part.name);
}

Dataset open_examined(Table table, const TableOptions& options) {
  constexpr std::int64_t kMaxTableRows = std::int64_t{1} << 56;
  std::vector<Part> all = std::exchange(table.parts, {});
  std::int64_t rows = 0;
  for (Part& part : all) {
    table.notes += doubt_open_end(part);
    part.first_row = rows;
    for (const std::int64_t count : part.pieces) {
      if (count < 0 || count > kMaxTableRows - rows) {
        refuse_malformed(part, {"it claims an impossible number of rows"});
      }
      rows += count;
    }
    if (rows > part.first_row) table.parts.push_back(std::move(part));
  }
  if (rows == 0) {
    throw data_error("{} has no rows. Check that whatever wrote it finished.", table.name);
  }
  return open_table(std::move(table), options);
}

Dataset open_path(const std::filesystem::path& path, Format format, const TableOptions& options) {
  if (const std::optional<PartList> list = list_parts(path, format)) {
    return open_parts(*list, options);
  }
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw data_error("{} holds no {} files, at any depth. Check the path.", quoted_path(path),
                     format_name(format));
  }
  return read_table(InputFile(path), format, options);
}

}  // namespace

Dataset open_parts(const PartList& list, const TableOptions& options) {
  Table table{
      .format = format_name(list.format), .name = quoted_path(list.path), .folder = list.folder};
  table.parts.resize(list.files.size());
  parallel_for(list.files.size(), ParallelPass::usual_threads(), [&](std::size_t i) {
    table.parts[i] = examine_part(InputFile(list.files[i]), list.format);
  });
  add_partition_columns(list, table.parts);
  table.notes = formatted("\n  parts: {}{}", table.parts.size(), list.doubts);
  return open_examined(std::move(table), options);
}

Dataset read_table(InputFile file, Format format, const TableOptions& options) {
  Table table{.format = format_name(format),
              .name = file.name(),
              .folder = file.file().path().parent_path()};
  table.parts.push_back(examine_part(std::move(file), format));
  return open_examined(std::move(table), options);
}

}  // namespace tables

Dataset open_parquet(const std::filesystem::path& path, const TableOptions& options) {
  return tables::open_path(path, Format::parquet, options);
}

Dataset open_arrow(const std::filesystem::path& path, const TableOptions& options) {
  return tables::open_path(path, Format::arrow, options);
}

}  // namespace stoker
