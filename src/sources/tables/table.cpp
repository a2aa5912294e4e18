#include "sources/tables/table.hpp"

#include <algorithm>
#include <numeric>

#include "core/fault.hpp"
#include "core/messages.hpp"

namespace stoker::tables {
namespace {

// Only they can be counted on for the rows, so at least one is read.
std::vector<int> stored_among(const Part& part, const std::vector<std::size_t>& places) {
  std::vector<int> stored;
  for (const std::size_t place : places) {
    if (!part.columns[place].constant) stored.push_back(static_cast<int>(place));
  }
  std::ranges::sort(stored);
  return stored.empty() ? std::vector{0} : stored;
}

// Their columns could hold anything.
bool has_null_rows(const ArrowArray& batch) {
  if (batch.null_count == 0 || batch.n_buffers < 1 || batch.buffers[0] == nullptr) return false;
  const auto* const bits = static_cast<const std::uint8_t*>(batch.buffers[0]);
  for (std::int64_t row = batch.offset; row < batch.offset + batch.length; ++row) {
    if ((bits[row / 8] >> row % 8 & 1) == 0) return true;
  }
  return false;
}

}  // namespace

std::int64_t Table::rows() const {
  const Part& last = parts.back();
  return std::accumulate(last.pieces.begin(), last.pieces.end(), last.first_row);
}

std::size_t Table::part_of(std::int64_t row) const {
  return std::ranges::upper_bound(parts, row, {}, &Part::first_row) - parts.begin() - 1;
}

std::string Table::origin(std::int64_t row) const {
  const Part& part = parts[part_of(row)];
  return formatted("{}, row {}", part.name, row - part.first_row);
}

std::vector<Piece> pieces_of(const Table& table) {
  std::vector<Piece> pieces;
  std::int64_t first = 0;
  for (std::size_t part = 0; part < table.parts.size(); ++part) {
    for (std::size_t index = 0; const std::int64_t rows : table.parts[part].pieces) {
      if (rows > 0) pieces.push_back({part, index, {first, rows}});
      first += rows;
      ++index;
    }
  }
  return pieces;
}

void refuse_malformed(const Part& part, const Malformed& malformed) {
  throw StorageError(
      formatted("{} is damaged: {}. Copy or write it again.", part.name, malformed.cause));
}

Batch bind_batch(const Table& table, std::size_t part, const std::vector<std::size_t>& places,
                 BatchPtr owner, std::int64_t first_row) try {
  const std::vector<TableColumn>& columns = table.parts[part].columns;
  const std::vector<int> stored = stored_among(table.parts[part], places);
  const auto is_stored = [](const TableColumn& column) { return !column.constant; };
  const bool has_all = owner->n_children == std::ranges::count_if(columns, is_stored);
  if (owner->length < 0 || owner->offset < 0 || owner->children == nullptr ||
      (!has_all && owner->n_children != std::ssize(stored))) {
    throw Malformed{"a batch does not match its schema"};
  }
  const Span span{owner->offset, owner->length};
  Batch batch{std::move(owner), {}, part, {first_row, span.count}};
  batch.columns.reserve(places.size());
  for (const std::size_t place : places) {
    const TableColumn& column = columns[place];
    if (column.constant) {
      batch.columns.emplace_back(column.type, *column.constant);
      continue;
    }
    const std::size_t child =
        has_all ? place
                : std::ranges::lower_bound(stored, static_cast<int>(place)) - stored.begin();
    batch.columns.emplace_back(column.type, batch.owner->children[child], span);
  }
  if (has_null_rows(*batch.owner)) throw Malformed{"a batch has rows that are null as a whole"};
  return batch;
} catch (const Malformed& malformed) {
  refuse_malformed(table.parts[part], malformed);
}

PieceReader::PieceReader(const Table& table, const Piece& piece, std::vector<std::size_t> places)
    : table_(table), piece_(piece), places_(std::move(places)) {
  const Part& part = table.parts[piece.part];
  if (part.contents.file != nullptr) part.contents.file->require_unchanged();
  next_ = part.read(piece.index, stored_among(part, places_));
}

std::optional<Batch> PieceReader::next() {
  const Part& part = table_.parts[piece_.part];
  if (part.contents.file != nullptr) part.contents.file->require_whole();
  BatchPtr owner = next_();
  if (part.contents.file != nullptr) part.contents.file->require_unchanged();
  const std::int64_t left = piece_.rows.count - done_;
  if (!table_.start_of_one_pass && (owner ? owner->length > left : left > 0)) {
    refuse_malformed(part, {"it has not as many rows as it claims"});
  }
  if (!owner) return std::nullopt;
  Batch batch =
      bind_batch(table_, piece_.part, places_, std::move(owner), piece_.rows.first + done_);
  done_ += batch.rows.count;
  return batch;
}

}  // namespace stoker::tables
