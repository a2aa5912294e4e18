// A table whose chosen columns were decoded once, into rows.
#include <atomic>
#include <deque>
#include <memory_resource>
#include <thread>

#include "core/huge_pages.hpp"
#include "core/parallel.hpp"
#include "core/parallel_pass.hpp"
#include "core/sequences.hpp"
#include "sources/tables/table_sources.hpp"

namespace stoker::tables {
namespace {

struct DecodedRows {
  HugePages block;
  ColumnSet columns;
  std::deque<std::pmr::monotonic_buffer_resource> values;  // of sequences and pictures, by piece
  std::vector<OddCell> bad_cells;                          // in the order of their rows
  bool points_into_files = false;
};

class DecodedTable final : public TableSource<RandomAccessSource> {
 public:
  DecodedTable(const std::shared_ptr<const RowDecoder>& decoder, std::unique_ptr<DecodedRows> rows,
               std::string description)
      : TableSource(decoder, decoder->table().rows(), std::move(description)),
        rows_(std::move(rows)) {}

  Storage storage() const override {
    double bytes = 0;
    for (const Part& part : decoder_->table().parts) bytes += part.contents.file_bytes();
    return {.bytes = bytes,
            .cheap = !has_pictures_,
            .files = bytes > 0 ? decoder_->table().parts.size() : 0,
            .scratch_bytes = has_pictures_ ? kUsualPictureBytes : 0};
  }

  void locate(RowNumbers rows, Extents& out) const override {
    for (std::size_t field = 0; field < schema_.size() && rows_->points_into_files; ++field) {
      if (!is_variable(schema_[field])) continue;
      for (const std::int64_t row : rows) {
        const SharedBytes& contents = contents_of(row);
        const std::span values = values_of(field, row);
        const std::size_t begin = std::bit_cast<std::uintptr_t>(values.data()) -
                                  std::bit_cast<std::uintptr_t>(contents.bytes.data());
        if (begin < contents.bytes.size()) contents.locate(begin, begin + values.size(), out);
      }
    }
  }

  void read(RowNumbers rows, RowRefs out) const override {
    for (std::size_t field = 0; field < out.fields(); ++field) {
      const FieldRefs refs = out[field];
      refs.point_at(rows, rows_->columns.at(field, 0), static_cast<std::int64_t>(refs.row_bytes));
    }
    for (std::size_t i = 0; i < rows.size() && rows_->points_into_files; ++i) {
      out.watch(contents_of(rows[i]).file);
    }
    const std::vector<OddCell>& bad = rows_->bad_cells;
    for (std::size_t i = 0; i < rows.size() && !bad.empty(); ++i) {
      const auto cell = std::ranges::lower_bound(bad, rows[i], {}, &OddCell::row);
      if (cell != bad.end() && cell->row == rows[i]) out.fail(i, decoder_->fault_of(*cell));
    }
  }

 private:
  [[nodiscard]] const SharedBytes& contents_of(std::int64_t row) const {
    return decoder_->table().parts[decoder_->table().part_of(row)].contents;
  }

  [[nodiscard]] std::span<const std::byte> values_of(std::size_t field, std::int64_t row) const {
    const std::byte* const held = rows_->columns.at(field, row);
    if (!is_sequence(schema_[field])) return load<PictureRef>(held).file;
    const auto ref = load<SequenceRef>(held);
    return {ref.values, ref.length * item_bytes(schema_[field])};
  }

  std::unique_ptr<const DecodedRows> rows_;
};

// Pieces are decoded on all cores, each straight into its place among the rows.
class TableDecoding {
 public:
  TableDecoding(const RowDecoder& decoder, std::size_t memory, const Progress& progress)
      : decoder_(decoder),
        pieces_(pieces_of(decoder.table())),
        findings_(pieces_.size()),
        size_(decoder.table().rows()),
        memory_(memory),
        progress_(progress) {}

  // Throws std::bad_alloc past the memory.
  std::unique_ptr<DecodedRows> run() {
    const Schema& schema = decoder_.schema();
    if (std::cmp_greater(size_, memory_ / sample_bytes(schema))) throw std::bad_alloc();
    auto rows = std::make_unique<DecodedRows>();
    rows->block = allocate_huge_pages(block_bytes(schema, size_));
    if (!rows->block) throw std::bad_alloc();
    rows->columns = columns_in(rows->block.get(), schema, size_);
    rows->values.resize(pieces_.size());
    memory_ -= sample_bytes(schema) * size_;
    parallel_for(pieces_.size(), ParallelPass::usual_threads(),
                 [&](std::size_t piece) { decode(piece, *rows); });
    for (Findings& some : findings_) {
      std::ranges::move(std::exchange(some.bad_cells, {}), std::back_inserter(rows->bad_cells));
      rows->points_into_files |= some.points_into_file;
    }
    if (progress_) progress_(size_, size_);
    return rows;
  }

  [[nodiscard]] const std::vector<Findings>& findings() const { return findings_; }

  // For all rows, going by those so far.
  [[nodiscard]] double bytes_needed() const {
    const double each =
        static_cast<double>(taken_) / static_cast<double>(std::max<std::int64_t>(done_, 1));
    return (static_cast<double>(sample_bytes(decoder_.schema())) + each) *
           static_cast<double>(size_);
  }

 private:
  void decode(std::size_t piece, DecodedRows& rows) {
    std::size_t taken = 0;
    const TakeBytes take = [&](std::size_t count) {
      taken += count;
      return static_cast<std::byte*>(rows.values[piece].allocate(count, 1));
    };
    Findings& findings = findings_[piece];
    PieceReader reader = decoder_.read(pieces_[piece]);
    while (const std::optional<Batch> batch = reader.next()) {
      const auto [first, count] = batch->rows;
      const std::size_t bad_before = findings.bad_cells.size();
      decoder_.decode(*batch, {0, count}, rows.columns.rows(first, count), take, findings);
      taken += (findings.bad_cells.size() - bad_before) * sizeof(OddCell);
      const std::int64_t done = done_ += count;
      taken_ += std::exchange(taken, 0);
      if (taken_ > memory_) throw std::bad_alloc();
      if (progress_ && std::this_thread::get_id() == caller_) progress_(done, size_);
    }
  }

  const RowDecoder& decoder_;
  std::vector<Piece> pieces_;
  std::vector<Findings> findings_;
  std::int64_t size_;
  std::size_t memory_;
  const Progress& progress_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<std::int64_t> done_ = 0;
  std::atomic<std::size_t> taken_ = 0;  // beside the block of rows
};

}  // namespace

std::optional<Dataset> decode_table(const std::shared_ptr<RowDecoder>& decoder, std::size_t memory,
                                    const Progress& progress, double& needed) {
  TableDecoding decoding(*decoder, memory, progress);
  std::unique_ptr<DecodedRows> rows;
  try {
    rows = decoding.run();
  } catch (const std::bad_alloc&) {
    needed = std::max(needed, decoding.bytes_needed());
    return std::nullopt;
  }
  decoder->close(rows->points_into_files);
  const Table& table = decoder->table();
  return make_dataset<DecodedTable>(
      decoder, std::move(rows),
      formatted("{} {}{}", table.format, table.name, decoder->notes(decoding.findings())));
}

}  // namespace stoker::tables
