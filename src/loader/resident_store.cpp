#include "loader/resident_store.hpp"

#include <algorithm>
#include <optional>

#include "core/parallel_pass.hpp"
#include "loader/double_buffer.hpp"
#include "loader/replaced_rows.hpp"
#include "loader/value_checks.hpp"

namespace stoker {
namespace {

void require_few(const Faults& faults, const LoaderOptions& options) {
  constexpr std::int64_t kMostFaults = 1000;
  const bool replaces = options.on_bad_row == OnBadRow::replace;
  if (std::ssize(faults) <= std::max(kMostFaults, replaces ? options.max_bad_rows : 0)) return;
  const auto& [row, fault] = *faults.begin();
  if (!replaces) fault.raise(row);
  raise_failures(faults);
  throw too_many_bad_rows(RowError(*fault.cause, row), options.max_bad_rows);
}

// Takes the values of sequences to the places that their survey has set aside, a load at a time.
struct ValueUpload {
  const RowSource& source;
  const SequenceSurvey& survey;
  const std::byte* home;
  std::byte* load = nullptr;   // where the host writes
  std::size_t load_start = 0;  // how far from `home` that will lie

  [[nodiscard]] std::size_t most_bytes_in_a_load(std::int64_t rows) const {
    std::size_t bytes = std::min(survey.value_bytes(rows), std::size_t{8} << 20);
    for (std::int64_t row = 0; row < rows && !survey.starts.empty(); ++row) {
      bytes = std::max(bytes, survey.starts[row + 1] - survey.starts[row]);
    }
    return bytes;
  }

  [[nodiscard]] std::int64_t rows_within(std::size_t bytes, std::int64_t first,
                                         std::int64_t most) const {
    if (survey.starts.empty()) return most;
    const auto ends = std::span(survey.starts).subspan(first + 1, most);
    return std::ranges::upper_bound(ends, survey.starts[first] + bytes) - ends.begin();
  }

  [[nodiscard]] SequenceRef put(std::size_t field, std::int64_t row, SequenceRef ref) const {
    const Schema& schema = source.schema();
    const auto measured = [&](std::size_t of) { return survey.lengths->of_field[of][row]; };
    if (ref.length != measured(field)) {
      changed_length(source, row, ref.length, measured(field)).raise(row);
    }
    std::size_t at = survey.starts[row];
    for (std::size_t before = 0; before < field; ++before) {
      if (!is_sequence(schema[before])) continue;
      at += stored_value_bytes(measured(before), item_bytes(schema[before]));
    }
    std::copy_n(ref.values, ref.length * item_bytes(schema[field]), load + (at - load_start));
    return {home + at, ref.length};
  }
};

}  // namespace

ResidentStore::ResidentStore(const std::shared_ptr<Backend>& backend, const Requirements& needs,
                             const MemoryPlan& plan)
    : backend_(*backend) {
  if (plan.shares_rows) {
    rows_ = needs.shared_rows;
  } else {
    rows_ = own_ = std::make_shared<ResidentRows>();
    own_->backend = backend;
    own_->count = plan.resident_rows;
    const Schema& schema = needs.data.schema();
    if (own_->count > 0) {
      const std::size_t columns = block_bytes(schema, own_->count);
      own_->memory =
          backend_.allocate(MemoryKind::device, columns + needs.sequences.value_bytes(own_->count));
      own_->values = own_->memory.get() + columns;
    }
    own_->columns = columns_in(own_->memory.get(), schema, own_->count);
  }
  if (plan.bad_row_bytes > 0) bad_rows_ = backend_.allocate(MemoryKind::device, plan.bad_row_bytes);
}

void ResidentStore::fill(const Requirements& needs) {
  const LoaderOptions& options = needs.options;
  if (rows_->count == 0) return;
  const ProfilerRange range("stoker upload");
  if (own_) {
    read_rows(needs);
  } else if (options.progress) {
    options.progress(rows_->count, rows_->count);
  }
  faults_ = rows_->faults;
  require_few(faults_, options);
  check_resident_values(backend_, needs.source(), rows_->columns, rows_->count, needs.transforms,
                        [&](std::int64_t row, const Fault& fault) {
                          faults_.emplace(row, fault);
                          require_few(faults_, options);
                        });
  if (bad_rows_ && !faults_.empty()) upload_bad_rows();
}

void ResidentStore::read_rows(const Requirements& needs) {
  const LoaderOptions& options = needs.options;
  const Schema& schema = needs.data.schema();
  const SequenceSurvey& survey = needs.sequences;
  ValueUpload values{needs.source(), survey, own_->values};
  const SourcePtr source =
      visiting_sequences(source_of(needs.data), std::bind_front(&ValueUpload::put, &values));
  ParallelPass pass(*source, own_->count, options.threads.value_or(ParallelPass::usual_threads()));
  const std::size_t column_bytes = block_bytes(schema, pass.most_rows_in_a_load());
  const std::size_t value_bytes = values.most_bytes_in_a_load(own_->count);
  std::optional<DoubleBuffer> buffer;
  if (!backend_.is_host()) buffer.emplace(backend_, column_bytes + value_bytes);

  for (std::int64_t first = 0, count = 0; first < own_->count; first += count) {
    count = values.rows_within(value_bytes, first,
                               std::min(pass.most_rows_in_a_load(), own_->count - first));
    std::byte* const pinned = buffer ? buffer->next() : nullptr;
    const ColumnSet home = own_->columns.rows(first, count);
    const ColumnSet staged = buffer ? columns_in(pinned, schema, count) : home;
    values.load_start = survey.value_bytes(first);
    values.load = buffer ? pinned + column_bytes : own_->values + values.load_start;
    pass.read({first, count}, staged, [&](Faults& faults) {
      own_->faults.merge(faults);
      require_few(own_->faults, options);
    });
    for (std::size_t field = 0; field < schema.size() && buffer; ++field) {
      buffer->send(home.at(field, 0), staged.at(field, 0), count * home.row_bytes(field));
    }
    const std::size_t bytes = survey.value_bytes(first + count) - values.load_start;
    if (buffer && bytes > 0) buffer->send(own_->values + values.load_start, values.load, bytes);
    if (options.progress) options.progress(first + count, own_->count);
  }
  if (buffer) buffer->finish();
}

void ResidentStore::upload_bad_rows() const {
  std::vector<std::uint64_t> bits(divide_up(rows_->count, 64));
  for (const auto& [row, fault] : faults_) bits[row >> 6] |= std::uint64_t{1} << (row & 63);
  upload(backend_, bad_rows_.get(), std::as_bytes(std::span(bits)));
}

Residency ResidentStore::residency(const std::int32_t* staged_places) const {
  const std::byte* const bits = faults_.empty() ? nullptr : bad_rows_.get();
  return {rows_->count, staged_places, reinterpret_cast<const std::uint64_t*>(bits)};
}

}  // namespace stoker
