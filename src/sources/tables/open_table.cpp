// Whether a table is decoded now, or as it is read.
#include "sources/tables/open_table.hpp"

#include <sys/resource.h>

#include "core/machine.hpp"
#include "sources/tables/table_sources.hpp"

namespace stoker::tables {

std::size_t memory_for_rows() {
  std::size_t allowed = host_memory_allowed();
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
      allowed = std::min<std::size_t>(allowed, limit.rlim_cur);
    }
  }
  return std::min(allowed / 2, host_memory_available());
}

Dataset open_table(Table table, const TableOptions& options, std::size_t memory) {
  const auto decoder = std::make_shared<RowDecoder>(std::move(table), options);
  const Table& opened = decoder->table();
  const std::string title = formatted("streamed {} {}", opened.format, opened.name);
  if (opened.start_of_one_pass) return stream_table(decoder, title);

  double needed = decoder->bytes_per_row() * static_cast<double>(opened.rows());
  if (options.stream == false) memory = host_memory_available();
  if (options.stream == false || (!options.stream && needed <= static_cast<double>(memory))) {
    if (auto decoded = decode_table(decoder, memory, options.progress, needed)) return *decoded;
  }
  const std::string bytes = readable_bytes(narrow<std::size_t>(needed));
  if (options.stream == false) {
    throw DeviceError(formatted(
        "the {} rows of {} need about {}, which is more memory than is left. Choose fewer columns "
        "or a narrower {}, or set {}.",
        opened.rows(), opened.name, bytes, Option("dtype"), Option("stream")));
  }
  const std::string guess = guess_line(
      Option("stream"), "that its {} rows are too many for the {} of memory that can be spared",
      opened.rows(), readable_bytes(memory));
  return stream_table(decoder, formatted("{} (a full shuffle needs about {} of memory){}", title,
                                         bytes, options.stream ? "" : guess));
}

}  // namespace stoker::tables
