#include <bit>

#include "core/gather.hpp"
#include "core/huge_pages.hpp"
#include "core/kept_bytes.hpp"
#include "core/known_faults.hpp"
#include "core/messages.hpp"
#include "core/parallel_pass.hpp"
#include "dataset/pictures.hpp"
#include "dataset/sequences.hpp"
#include "dataset/view.hpp"
#include "image/decoded_pictures.hpp"

namespace stoker {
namespace {

// Threading: any number of threads at once.
class KeptSequences {
 public:
  explicit KeptSequences(const Schema& schema) : schema_(schema) {}

  SequenceRef add(std::size_t field, std::int64_t /*row*/, SequenceRef ref) {
    const std::size_t bytes = ref.length * item_bytes(schema_[field]);
    std::unique_lock lock(mutex_);
    std::byte* const kept = values_.take(bytes);
    lock.unlock();
    std::copy_n(ref.values, bytes, kept);
    return {kept, ref.length};
  }

 private:
  const Schema& schema_;
  std::mutex mutex_;
  KeptBytes values_{"sequences", "Cache a narrower dtype or fewer rows, or do without."};
};

// Rows in blocks of 2^shift. With a size one block holds all; a stream takes as many as it fills.
struct CachedRows {
  int shift = 62;
  std::int64_t count = 0;
  std::vector<HugePages> memory;
  std::vector<ColumnSet> blocks;
  Faults faults;
  // What the rows refer to.
  std::unique_ptr<DecodedPictures> pictures;
  std::unique_ptr<KeptSequences> sequences;

  const ColumnSet& add_block(const RowSource& source, std::int64_t rows) {
    const Schema& schema = source.schema();
    const std::size_t available = host_memory_available();
    const bool fits = static_cast<std::size_t>(rows) <= available / sample_bytes(schema);
    memory.push_back(fits ? allocate_huge_pages(block_bytes(schema, rows)) : nullptr);
    if (!memory.back()) {
      throw DeviceError(formatted(
          "cache: {} samples of {} from {} do not fit the {} of memory that is left. Cache a "
          "narrower dtype or fewer rows, or do without.",
          count + rows, readable_bytes(sample_bytes(schema)), source.title(),
          readable_bytes(available)));
    }
    return blocks.emplace_back(columns_in(memory.back().get(), schema, rows));
  }

  void note(Faults& found) {
    raise_failures(found);
    faults.merge(found);
  }
};

CachedRows read_indexed(const RowSource& source, const Progress& progress) {
  CachedRows rows;
  if (*source.size() == 0) return rows;
  const ColumnSet& all = rows.add_block(source, *source.size());
  ParallelPass pass(source, *source.size());
  pass.for_each_load(progress, [&](ParallelPass::Load load) {
    pass.read(load, all.rows(load.first, load.count), [&](Faults& found) { rows.note(found); });
  });
  rows.count = *source.size();
  return rows;
}

CachedRows read_stream(const RowSource& source, const Progress& progress) {
  constexpr std::size_t kStreamBlockBytes = std::size_t{32} << 20;
  constexpr std::int64_t kReadsBetweenReports = 64;
  CachedRows rows;
  rows.shift =
      static_cast<int>(std::bit_width(kStreamBlockBytes / 2 / sample_bytes(source.schema())));
  const std::int64_t block_rows = std::int64_t{1} << rows.shift;
  const auto each =
      static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(rows_per_decoding(source)));
  const auto reader = source.open({.threads = ParallelPass::usual_threads()});
  Scratch scratch;
  for (bool ended = false; !ended;) {
    if (rows.count % block_rows == 0) rows.add_block(source, block_rows);
    Faults found;
    const auto count = static_cast<std::int64_t>(
        read_packed(*reader, rows.count, each,
                    rows.blocks.back().rows(rows.count % block_rows, each), scratch, &found));
    rows.note(found);
    rows.count += count;
    ended = count < each;
    if (progress && (ended || rows.count / each % kReadsBetweenReports == 0)) {
      progress(rows.count, ended ? rows.count : 0);
    }
  }
  return rows;
}

// The base is kept only for what it says about its rows.
class Cached final : public View {
 public:
  Cached(const SourcePtr& base, CachedRows rows)
      : View(base, base->schema(), rows.count),
        rows_(std::move(rows)),
        has_faults_(!rows_.faults.empty()),
        faults_(rows_.count, std::exchange(rows_.faults, {})) {}

  Storage storage() const override { return {.cheap = true}; }
  void locate(RowNumbers /*rows*/, Extents& /*out*/) const override {}
  bool find_adjacent(std::int64_t first, std::int64_t count,
                     std::span<Adjacent> fields) const override {
    const std::int64_t block = first >> rows_.shift;
    if (has_faults_ || block != (first + count - 1) >> rows_.shift) return false;
    for (std::size_t field = 0; field < fields.size(); ++field) {
      fields[field] = {rows_.blocks[block].at(field, first - (block << rows_.shift))};
    }
    return true;
  }
  std::int64_t stored_row(std::int64_t row) const override {
    return base_->size() ? base_->stored_row(row) : row;
  }
  // The rows outlast a change to their file, and their lines and keys do not.
  std::string origin(std::int64_t row) const override try {
    return base_->origin(row);
  } catch (const StorageError&) {
    return formatted("{}, sample {}", title(), row);
  }
  std::string describe() const override { return base_->describe() + "\n  cached in memory"; }

  std::unique_ptr<Reader> open(const Access& /*access*/) const override {
    return std::make_unique<StatelessReader<Cached>>(*this);
  }

  void read(RowNumbers rows, RowRefs out) const {
    const std::int64_t mask = (std::int64_t{1} << rows_.shift) - 1;
    for (std::size_t field = 0; field < out.fields(); ++field) {
      const FieldRefs refs = out[field];
      if (rows_.blocks.size() == 1) {
        refs.point_at(rows, rows_.blocks[0].at(field, 0),
                      static_cast<std::int64_t>(refs.row_bytes));
        continue;
      }
      for (std::size_t i = 0; i < rows.size(); ++i) {
        refs.bytes[i] = rows_.blocks[rows[i] >> rows_.shift].at(field, rows[i] & mask);
      }
    }
    for (std::size_t i = 0; i < rows.size() && has_faults_; ++i) {
      if (const Fault* fault = faults_.find(rows[i])) out.fail(i, *fault);
    }
  }

 private:
  CachedRows rows_;
  bool has_faults_;
  KnownFaults faults_;
};

}  // namespace

Dataset Dataset::cache(const Progress& progress) const {
  require_unaugmented(*this, "cache");
  if (same_view<Cached>(*source_) != nullptr) return *this;
  auto pictures = std::make_unique<DecodedPictures>();
  auto sequences = std::make_unique<KeptSequences>(schema());
  const SourcePtr decoded = visiting_sequences(
      decoding_all(source_, std::bind_front(&DecodedPictures::add, pictures.get())),
      std::bind_front(&KeptSequences::add, sequences.get()));
  CachedRows rows = (has_size() ? read_indexed : read_stream)(*decoded, progress);
  rows.pictures = std::move(pictures);
  rows.sequences = std::move(sequences);
  return make_dataset<Cached>(source_, std::move(rows));
}

}  // namespace stoker
