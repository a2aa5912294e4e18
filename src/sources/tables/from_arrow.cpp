// A table from a producer's stream, which cannot be rewound.
#include <atomic>
#include <deque>
#include <numeric>
#include <system_error>

#include "core/fault.hpp"
#include "core/messages.hpp"
#include "sources/tables/open_table.hpp"

namespace stoker {
namespace tables {
namespace {

// The producer's stream. Threading: one caller at a time.
class Producer {
 public:
  Producer(ArrowArrayStream& stream, std::string name) : name_(std::move(name)) {
    static_cast<ArrowArrayStream&>(stream_) = stream;
    stream.release = nullptr;
  }

  std::vector<TableColumn> columns() {
    Owned<ArrowSchema> schema;
    require_success(stream_.get_schema(&stream_, &schema));
    return columns_of(schema, name_);
  }

  // The next batch that has rows, or null at the end.
  BatchPtr next() {
    while (!ended_) {
      const auto batch = std::make_shared<Owned<ArrowArray>>();
      require_success(stream_.get_next(&stream_, batch.get()));
      ended_ = batch->release == nullptr;
      if (!ended_ && batch->length != 0) return batch;
    }
    return nullptr;
  }

 private:
  void require_success(int code) {
    if (code == 0) return;
    const char* const cause = stream_.get_last_error(&stream_);
    throw StorageError(formatted(
        "{} cannot be read: {}. Mend what produces the stream.", name_,
        cause != nullptr ? in_quotes(cause, 300) : std::generic_category().message(code)));
  }

  Owned<ArrowArrayStream> stream_;
  std::string name_;
  bool ended_ = false;
};

// The batches that were taken at opening, and those still to come.
struct Backlog {
  Backlog(ArrowArrayStream& producer, const std::string& name) : stream(producer, name) {}

  Producer stream;
  std::deque<BatchPtr> held;
  std::atomic<bool> was_read = false;
};

std::size_t bytes_in(const Table& table, const BatchPtr& owner) try {
  std::vector<std::size_t> places(table.parts[0].columns.size());
  std::iota(places.begin(), places.end(), 0);
  const Batch batch = bind_batch(table, 0, places, owner, 0);
  std::size_t bytes = 0;
  for (const Cells& cells : batch.columns) bytes += cells.bytes({0, batch.rows.count});
  return bytes;
} catch (const Malformed& malformed) {
  refuse_malformed(table.parts[0], malformed);
}

// Returns whether the stream ended within `memory`. It takes one batch in any case.
bool hold_batches(Backlog& backlog, const Table& table, std::size_t memory) {
  std::size_t bytes = 0;
  while (BatchPtr batch = backlog.stream.next()) {
    bytes += bytes_in(table, batch);
    backlog.held.push_back(std::move(batch));
    if (bytes >= memory) return false;
  }
  return true;
}

void read_held(Part& part, std::deque<BatchPtr> held) {
  for (const BatchPtr& batch : held) part.pieces.push_back(batch->length);
  part.read = [held = std::move(held)](std::size_t piece, const std::vector<int>& /*wanted*/) {
    return [batch = held[piece]]() mutable { return std::exchange(batch, nullptr); };
  };
}

void read_once(Part& part, const std::shared_ptr<Backlog>& backlog) {
  part.pieces = {INT64_MAX};
  part.read = [backlog, name = part.name](std::size_t /*piece*/,
                                          const std::vector<int>& /*wanted*/) {
    if (backlog->was_read.exchange(true)) {
      throw data_error(
          "{} cannot be read a second time. Cache it, or write it to a Parquet file and open that.",
          name);
    }
    return [backlog] {
      if (backlog->held.empty()) return backlog->stream.next();
      BatchPtr batch = std::move(backlog->held.front());
      backlog->held.pop_front();
      return batch;
    };
  };
}

}  // namespace

Dataset open_stream(ArrowArrayStream* stream, const TableOptions& options, std::size_t memory) {
  if (stream == nullptr || stream->release == nullptr) {
    throw OptionError("from_arrow: the stream is null or has been released. Export a new one.");
  }
  Table table{.format = "Arrow", .name = "\"from_arrow\""};
  const auto backlog = std::make_shared<Backlog>(*stream, table.name);
  Part& part = table.parts.emplace_back(Part{table.name, backlog->stream.columns()});
  // The batches are held until the rows have been made from them.
  const std::size_t most_held = !options.stream ? memory / 2 : *options.stream ? 0 : SIZE_MAX;
  const bool is_whole = hold_batches(*backlog, table, most_held);
  if (backlog->held.empty()) {
    throw data_error("{} has no rows. Check that nothing else has read the stream.", table.name);
  }
  if (is_whole) {
    read_held(part, std::move(backlog->held));
  } else {
    table.start_of_one_pass = backlog->held.front();
    read_once(part, backlog);
    if (!options.stream) {
      table.name += formatted(" (a full shuffle needs over {} of memory)", readable_bytes(memory));
    }
  }
  return open_table(std::move(table), options, memory);
}

}  // namespace tables

Dataset from_arrow(ArrowArrayStream* stream, const TableOptions& options) {
  return tables::open_stream(stream, options, tables::memory_for_rows());
}

}  // namespace stoker
