// A table that is decoded as it is read, a batch at a time.
#include "dataset/sample_frame.hpp"
#include "sources/tables/table_sources.hpp"

namespace stoker::tables {
namespace {

class TableReader final : public Reader {
 public:
  explicit TableReader(const RowDecoder& decoder)
      : decoder_(decoder), pieces_(pieces_of(decoder.table())) {
    reader_.emplace(decoder_.read(pieces_[0]));
  }

  std::size_t read(RowNumbers rows, RowRefs out) override {
    std::size_t done = 0;
    if (!dead_end_) {
      dead_end_ = error_of([&] {
        while (done < rows.size() && has_rows()) {
          done += decode(rows.size() - done, out.from_row(done));
        }
      });
    }
    for (; dead_end_ && done < rows.size(); ++done) out.fail(done, Fault::failure(dead_end_));
    return done;
  }

 private:
  bool has_rows() {
    while (reader_ && (!batch_ || row_ == batch_->rows.count)) {
      batch_.reset();  // before the next takes its memory
      batch_ = reader_->next();
      row_ = 0;
      if (batch_) break;
      reader_.reset();
      if (++piece_ < pieces_.size()) reader_.emplace(decoder_.read(pieces_[piece_]));
    }
    return batch_.has_value();
  }

  std::size_t decode(std::size_t most, RowRefs out) {
    const Span span{row_, std::min<std::int64_t>(most, batch_->rows.count - row_)};
    Arena& arena = out.context().scratch.arena();
    out.watch(decoder_.table().parts[batch_->part].contents.file);
    findings_.bad_cells.clear();
    decoder_.decode(
        *batch_, span, out.claim(span.count),
        [&arena](std::size_t count) { return arena.take(count); }, findings_);
    for (const OddCell& cell : findings_.bad_cells) {
      out.fail(cell.row - batch_->rows.first - span.first, decoder_.fault_of(cell));
    }
    row_ += span.count;
    return span.count;
  }

  const RowDecoder& decoder_;
  std::vector<Piece> pieces_;
  std::size_t piece_ = 0;
  std::optional<PieceReader> reader_;
  std::optional<Batch> batch_;
  std::int64_t row_ = 0;  // in that
  Findings findings_;
  std::exception_ptr dead_end_;
};

class StreamedTable final : public TableSource<RowSource> {
 public:
  using TableSource::TableSource;

  Storage storage() const override { return {.scratch_bytes = usual_arena_bytes(schema_)}; }

  std::unique_ptr<Reader> open(const Access& /*access*/) const override {
    return std::make_unique<TableReader>(*decoder_);
  }
};

}  // namespace

Dataset stream_table(std::shared_ptr<const RowDecoder> decoder, const std::string& title) {
  std::string description = title + decoder->notes({&decoder->first_findings(), 1});
  return make_dataset<StreamedTable>(std::move(decoder), std::nullopt, std::move(description));
}

}  // namespace stoker::tables
