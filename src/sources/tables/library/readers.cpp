// Parquet and IPC files through Apache Arrow, exported to its C interface. Every reader works on
// its caller's thread, so Arrow's pools of threads are neither used nor changed.
#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/exception.h>
#include <parquet/size_statistics.h>

#include "core/fault.hpp"
#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/tables/table_files.hpp"

namespace stoker::tables {
namespace {

using RecordBatchPtr = std::shared_ptr<arrow::RecordBatch>;

constexpr std::string_view kIfTooLarge = "If it is not damaged, write it in smaller batches.";

// The bytes of a part, and what to say when Arrow cannot read them.
class ArrowInput {
 public:
  explicit ArrowInput(const Part& part) : name_(part.name), contents_(part.contents) {}

  [[nodiscard]] std::shared_ptr<arrow::io::BufferReader> open() const {
    return std::make_shared<arrow::io::BufferReader>(
        arrow::Buffer::Wrap(contents_.bytes.data(), contents_.bytes.size()));
  }

  void require(const arrow::Status& status) const {
    if (status.IsOutOfMemory()) refuse(status.message(), kIfTooLarge);
    if (status.IsNotImplemented()) {
      refuse(status.message(), "Write it again with the usual settings.");
    }
    if (!status.ok()) refuse(status.message());
  }

  template <class T>
  T value_of(arrow::Result<T>&& result) const {
    require(result.status());
    return std::move(result).ValueUnsafe();
  }

  // Parts of libparquet throw, and do not always return a status.
  template <class Work>
  auto guarded(const Work& work) const try {
    return work();
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    refuse("out of memory", kIfTooLarge);
  } catch (const std::exception& error) {
    refuse(error.what());
  }

  [[nodiscard]] std::vector<TableColumn> columns_in(const arrow::Schema& schema) const {
    Owned<ArrowSchema> exported;
    require(arrow::ExportSchema(schema, &exported));
    return columns_of(exported, name_);
  }

  // Arrow does not check what it reads against the sizes of its buffers unless it is asked to, and
  // the C interface has no such sizes.
  [[nodiscard]] BatchPtr exported(const arrow::RecordBatch& batch) const {
    require(batch.Validate());
    const auto array = std::make_shared<Owned<ArrowArray>>();
    require(arrow::ExportRecordBatch(batch, array.get()));
    return array;
  }

  // `next` gives batches and then null.
  template <class Next>
  [[nodiscard]] NextBatch exporting(Next next) const {
    return [*this, next]() mutable {
      return guarded([&] {
        RecordBatchPtr batch = value_of(next());
        while (batch && batch->num_rows() == 0) batch = value_of(next());
        return batch ? exported(*batch) : nullptr;
      });
    };
  }

 private:
  [[noreturn]] void refuse(
      std::string_view cause,
      std::string_view remedy = "It may be cut short or damaged; copy it again.") const {
    if (contents_.file != nullptr) contents_.file->require_unchanged();
    if (cause.find("crypt") != std::string_view::npos) {
      remedy = "If it is encrypted, write it again without that.";
    }
    if (cause.starts_with("Expected all lists to be of size")) {
      remedy =
          "This Arrow cannot read a null fixed-size list from Parquet. Store that column as plain "
          "lists, leave it out, or write an Arrow file.";
    }
    throw StorageError(
        formatted("{} cannot be read: {}. {}", name_, in_quotes(cause, 300), remedy));
  }

  std::string name_;
  SharedBytes contents_;
};

std::unique_ptr<parquet::arrow::FileReader> open_parquet_reader(
    const ArrowInput& input, std::shared_ptr<parquet::FileMetaData> metadata) {
  parquet::ReaderProperties properties;
  properties.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties arrow_properties(/*use_threads=*/false);
  arrow_properties.set_pre_buffer(false);
  parquet::arrow::FileReaderBuilder builder;
  input.require(builder.Open(input.open(), properties, std::move(metadata)));
  return input.value_of(builder.properties(arrow_properties)->Build());
}

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

// Few enough that a batch is still in the cache when it is turned into rows.
std::int64_t rows_in_a_batch(const parquet::RowGroupMetaData& group,
                             const std::vector<int>& leaves) {
  constexpr double kBatchBytes = 4 << 20;
  double bytes = 1;
  for (const int leaf : leaves) {
    const auto chunk = group.ColumnChunk(leaf);
    // Text that repeats is stored once, and then only these tell what it unpacks to.
    const auto sizes = chunk->size_statistics();
    const std::int64_t text = sizes ? sizes->unencoded_byte_array_data_bytes.value_or(0) : 0;
    bytes += std::max(static_cast<double>(std::max(chunk->total_uncompressed_size(), text)),
                      4 * static_cast<double>(chunk->num_values()));
  }
  // Each column costs some calls for each batch, which in a wide table must not be of a row or two.
  const double fewest = std::min<double>(static_cast<double>(leaves.size()), 1024);
  return narrow<std::int64_t>(std::clamp(
      kBatchBytes * static_cast<double>(group.num_rows()) / bytes, std::max(fewest, 1.0), 65536.0));
}

NextBatch read_row_group(const ArrowInput& input,
                         const std::shared_ptr<parquet::FileMetaData>& metadata, int group,
                         const std::vector<int>& wanted) {
  const std::shared_ptr file = open_parquet_reader(input, metadata);
  std::vector<int> leaves;
  for (const int column : wanted) add_leaves(file->manifest().schema_fields.at(column), leaves);
  file->set_batch_size(rows_in_a_batch(*metadata->RowGroup(group), leaves));
  const std::shared_ptr batches = input.value_of(file->GetRecordBatchReader({group}, leaves));
  // The batches need the file, so a pair has them end first.
  return input.exporting([readers = std::pair(file, batches)] { return readers.second->Next(); });
}

arrow::ipc::IpcReadOptions ipc_options(const std::vector<int>& wanted) {
  arrow::ipc::IpcReadOptions options;
  options.included_fields = wanted;
  options.use_threads = false;
  return options;
}

void examine_ipc_file(Part& part, const ArrowInput& input) {
  const auto open = [input](const std::vector<int>& wanted) {
    return input.value_of(
        arrow::ipc::RecordBatchFileReader::Open(input.open(), ipc_options(wanted)));
  };
  const auto whole = open({});
  part.columns = input.columns_in(*whole->schema());
  part.pieces = {input.value_of(whole->CountRows())};
  part.read = [input, open](std::size_t /*piece*/, const std::vector<int>& wanted) {
    return input.exporting([file = input.guarded([&] { return open(wanted); }),
                            next = 0]() mutable {
      return next < file->num_record_batches() ? file->ReadRecordBatch(next++) : RecordBatchPtr();
    });
  };
}

// A stream has no footer, so its rows are counted, in the column that is least work to unpack.
void examine_ipc_stream(Part& part, const ArrowInput& input) {
  const auto open = [input](const std::vector<int>& wanted) {
    return input.value_of(
        arrow::ipc::RecordBatchStreamReader::Open(input.open(), ipc_options(wanted)));
  };
  part.columns = input.columns_in(*open({})->schema());
  part.read = [input, open](std::size_t /*piece*/, const std::vector<int>& wanted) {
    return input.exporting(
        [stream = input.guarded([&] { return open(wanted); })] { return stream->Next(); });
  };
  const auto simplest = std::ranges::min_element(
      part.columns, {}, [](const TableColumn& column) { return column.type.kind; });
  const NextBatch next = part.read(0, {static_cast<int>(simplest - part.columns.begin())});
  part.pieces = {0};
  while (const BatchPtr batch = next()) {
    if (__builtin_add_overflow(part.pieces[0], batch->length, part.pieces.data())) {
      refuse_malformed(part, {"it claims an impossible number of rows"});
    }
  }
}

}  // namespace

void examine_parquet(Part& part) {
  const ArrowInput input(part);
  input.guarded([&] {
    const auto file = open_parquet_reader(input, nullptr);
    std::shared_ptr<arrow::Schema> schema;
    input.require(file->GetSchema(&schema));
    part.columns = input.columns_in(*schema);
    const auto metadata = file->parquet_reader()->metadata();
    for (int group = 0; group < metadata->num_row_groups(); ++group) {
      part.pieces.push_back(metadata->RowGroup(group)->num_rows());
    }
    part.read = [input, metadata](std::size_t piece, const std::vector<int>& wanted) {
      return input.guarded(
          [&] { return read_row_group(input, metadata, static_cast<int>(piece), wanted); });
    };
  });
}

void examine_ipc(Part& part) {
  const ArrowInput input(part);
  const bool is_file = as_text(part.contents.bytes).starts_with("ARROW1");
  input.guarded([&] { (is_file ? examine_ipc_file : examine_ipc_stream)(part, input); });
}

}  // namespace stoker::tables
