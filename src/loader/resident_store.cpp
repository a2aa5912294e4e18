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
      own_->memory = backend_.allocate(MemoryKind::device, block_bytes(schema, own_->count));
    }
    own_->columns = columns_in(own_->memory.get(), schema, own_->count);
  }
  if (plan.bad_row_bytes > 0) bad_rows_ = backend_.allocate(MemoryKind::device, plan.bad_row_bytes);
}

void ResidentStore::fill(const RowSource& source, const LoaderOptions& options,
                         const std::vector<FieldTransform>& transforms) {
  if (rows_->count == 0) return;
  const ProfilerRange range("stoker upload");
  if (own_) {
    read_rows(source, options);
  } else if (options.progress) {
    options.progress(rows_->count, rows_->count);
  }
  faults_ = rows_->faults;
  require_few(faults_, options);
  check_resident_values(backend_, source, rows_->columns, rows_->count, transforms,
                        [&](std::int64_t row, const Fault& fault) {
                          faults_.emplace(row, fault);
                          require_few(faults_, options);
                        });
  if (bad_rows_ && !faults_.empty()) upload_bad_rows();
}

void ResidentStore::read_rows(const RowSource& source, const LoaderOptions& options) {
  const Schema& schema = source.schema();
  ParallelPass pass(source, own_->count, options.threads.value_or(ParallelPass::usual_threads()));
  std::optional<DoubleBuffer> buffer;
  if (!backend_.is_host()) {
    buffer.emplace(backend_, block_bytes(schema, pass.most_rows_in_a_load()));
  }
  pass.for_each_load(options.progress, [&](ParallelPass::Load load) {
    const ColumnSet home = own_->columns.rows(load.first, load.count);
    const ColumnSet staged = buffer ? columns_in(buffer->next(), schema, load.count) : home;
    pass.read(load, staged, [&](Faults& faults) {
      own_->faults.merge(faults);
      require_few(own_->faults, options);
    });
    for (std::size_t field = 0; field < schema.size() && buffer; ++field) {
      buffer->send(home.at(field, 0), staged.at(field, 0), load.count * home.row_bytes(field));
    }
  });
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
