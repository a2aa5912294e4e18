#include "sources/hdf5/library/chunked_source.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/fields.hpp"
#include "core/messages.hpp"
#include "dataset/internals.hpp"
#include "sources/hdf5/library/set_reader.hpp"

namespace stoker::hdf5 {
namespace {

// A band is the rows that share their chunks. It is unpacked as one block, or as several if it
// would take much of the cache.
class ChunkedSource final : public RandomAccessSource {
 public:
  ChunkedSource(const SharedBytes& contents, StoredSet set, std::string description,
                BlockCache& cache)
      : RandomAccessSource({{"data", set.layout.dtype, set.layout.shape}}, set.layout.rows),
        row_bytes_(set.row_bytes()),
        band_rows_(std::min(*size_, set.chunk.empty() ? rows_in(kUnchunkedBand) : set.chunk[0])),
        blocks_in_band_(divide_up(band_rows_, rows_in(cache.limit() / 8))),
        block_rows_(divide_up(band_rows_, blocks_in_band_)),
        rows_cost_a_block_(!set.filters.empty() && band_rows_ > 1),
        description_(std::move(description)),
        cache_(cache),
        reader_(contents, std::move(set)) {}
  ~ChunkedSource() override { cache_.forget(this); }
  ChunkedSource(const ChunkedSource&) = delete;
  ChunkedSource& operator=(const ChunkedSource&) = delete;

  std::string describe() const override { return description_; }

  void read(RowNumbers rows, RowRefs out) const override {
    if (rows.empty()) return;
    out.watch(reader_.file());
    std::array<Wanted, kMaxRowsPerRead> room;
    const std::span wanted = std::span(room).first(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) wanted[i] = {rows[i], i};
    std::ranges::sort(wanted, {}, &Wanted::row);
    // Workers that all began with the lowest block would wait for one another at each.
    const std::int64_t start = span_of(rows[0]).first;
    const auto middle = std::ranges::lower_bound(wanted, start, {}, &Wanted::row);
    // NOLINTNEXTLINE(modernize-use-ranges): clang 14 cannot compile libstdc++ 12's ranges::rotate
    std::rotate(wanted.begin(), middle, wanted.end());

    for (std::span rest = wanted; !rest.empty();) {
      const Span span = span_of(rest[0].row);
      const auto end = std::ranges::find_if(
          rest, [&](const Wanted& one) { return one.row < span.first || one.row >= span.end; });
      const std::span some(rest.begin(), end);
      try {
        read_from_block(span, some, out);
      } catch (...) {
        for (const Wanted& one : some) out.fail(one.place, Fault::caught());
      }
      rest = rest.subspan(some.size());
    }
  }

 private:
  static constexpr std::size_t kUnchunkedBand = std::size_t{1} << 16;

  struct Wanted {
    std::int64_t row;
    std::size_t place;
  };
  struct Span {
    std::int64_t first;
    std::int64_t end;
  };

  [[nodiscard]] std::int64_t rows_in(std::size_t bytes) const {
    return std::max<std::int64_t>(1, static_cast<std::int64_t>(bytes / row_bytes_));
  }
  [[nodiscard]] Span band_of(std::int64_t row) const {
    const std::int64_t first = row - row % band_rows_;
    return {first, std::min(first + band_rows_, *size_)};
  }
  [[nodiscard]] Span span_of(std::int64_t row) const {
    const Span band = band_of(row);
    const std::int64_t first = row - (row - band.first) % block_rows_;
    return {first, std::min(first + block_rows_, band.end)};
  }

  void read_from_block(Span span, std::span<const Wanted> wanted, RowRefs out) const {
    const std::size_t bytes = (span.end - span.first) * row_bytes_;
    const auto load = [&]() -> Block {
      try {
        auto rows = std::make_unique_for_overwrite<std::byte[]>(bytes);
        reader_.read(span.first, span.end - span.first, rows.get());
        return {std::move(rows), {}};
      } catch (const Damage& damage) {
        return {nullptr, damage.what()};
      }
    };
    // Where a row can be read alone, its block is worth others' room only to a pass in order.
    const bool in_order =
        wanted.size() > 1 && wanted.back().row - wanted[0].row == std::ssize(wanted) - 1;
    const auto block =
        cache_.get({this, span.first, bytes, rows_cost_a_block_ || in_order}, std::cref(load));
    if (!block) return read_past_cache(wanted, out);
    if (!block->rows) return fail(wanted, block->damage, out);
    const FieldRefs refs = out[0];
    for (const auto& [row, place] : wanted) {
      std::memcpy(refs.claim(place), block->rows.get() + (row - span.first) * row_bytes_,
                  row_bytes_);
    }
  }

  void read_past_cache(std::span<const Wanted> wanted, RowRefs out) const {
    const FieldRefs refs = out[0];
    for (std::size_t first = 0, end = 1; first < wanted.size(); first = end++) {
      while (end < wanted.size() && wanted[end].row == wanted[end - 1].row + 1 &&
             wanted[end].place == wanted[end - 1].place + 1) {
        static_cast<void>(refs.claim(wanted[end++].place));
      }
      const std::span run = wanted.subspan(first, end - first);
      try {
        reader_.read(run[0].row, std::ssize(run), refs.claim(run[0].place));
      } catch (const Damage& damage) {
        fail(run, damage.what(), out);
      }
    }
  }

  void fail(std::span<const Wanted> wanted, std::string_view cause, RowRefs out) const {
    const Span band = band_of(wanted[0].row);
    for (const auto& [row, place] : wanted) {
      out.fail(place, Fault::bad_row(data_error(
                          "{} row {}: a chunk of the rows {} to {} is damaged: {}. Copy the file "
                          "again, or leave bad rows out.",
                          reader_.set().place, row, band.first, band.end - 1, cause)));
    }
  }

  std::size_t row_bytes_;
  std::int64_t band_rows_;
  std::int64_t blocks_in_band_;
  std::int64_t block_rows_;
  bool rows_cost_a_block_;
  std::string description_;
  BlockCache& cache_;
  SetReader reader_;
};

}  // namespace

Dataset chunked_dataset(const SharedBytes& contents, StoredSet set, std::string description,
                        BlockCache& cache) {
  return make_dataset<ChunkedSource>(contents, std::move(set), std::move(description), cache);
}

}  // namespace stoker::hdf5
