#include "dataset/items.hpp"

#include <algorithm>
#include <array>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "core/parallel_pass.hpp"

namespace stoker {

ItemIndex::ItemIndex(const Dataset& data, const Progress& progress) {
  const Lengths lengths = measure_lengths(source_of(data), ParallelPass::usual_threads(), progress);
  if (!lengths.faults.empty()) {
    const auto& [row, fault] = *lengths.faults.begin();
    throw RowError(
        data_error("{} To make windows of the rest, call without_bad_rows first.", *fault.cause),
        row);
  }
  starts_.reserve(lengths.rows + 1);
  for (const std::int32_t length : lengths.of_field[0]) starts_.push_back(starts_.back() + length);
}

std::int64_t ItemIndex::row_with(std::int64_t item) const {
  return std::ranges::upper_bound(starts_, item) - starts_.begin() - 1;
}

std::optional<Fault> ItemIndex::copy(const RowSource& source, Reader& reader, std::int64_t first,
                                     std::int64_t count, std::byte* to,
                                     const ReadContext& context) const {
  const std::size_t each = item_bytes(source.schema()[0]);
  const std::int64_t end = first + count;
  for (std::int64_t row = row_with(first); starts_[row] < end;) {
    std::array<std::int64_t, kMaxRowsPerRead> rows;
    std::size_t wanted = 0;
    while (wanted < rows.size() && starts_[row] < end) rows[wanted++] = row++;
    const SequenceRead read(source, reader, {rows.data(), wanted}, context);
    if (const Fault* fault = read.fault()) return *fault;
    for (std::size_t i = 0; i < wanted; ++i) {
      const auto [values, length] = read.at(0, i);
      const std::int64_t start = starts_[rows[i]];
      if (length != starts_[rows[i] + 1] - start) {
        return changed_length(source, rows[i], length, starts_[rows[i] + 1] - start);
      }
      const std::int64_t from = std::max(first, start);
      to = std::copy_n(values + (from - start) * each,
                       (std::min(end, start + length) - from) * each, to);
    }
  }
  return std::nullopt;
}

}  // namespace stoker
