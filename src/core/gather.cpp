#include "core/gather.hpp"

#include <cstring>
#include <numeric>
#include <utility>

#include "core/cache_prefetch.hpp"

namespace stoker {
namespace {

template <std::size_t kBytes>
void gather_scalars(std::span<const std::byte* const> rows, std::byte* out) {
  for (std::size_t i = 0; i < rows.size(); ++i) std::memmove(out + i * kBytes, rows[i], kBytes);
}

// For rows of a few words, a call of memcpy costs as much as the copy.
template <std::size_t kWord>
struct CopyWords {
  void operator()(std::byte* out, const std::byte* row, std::size_t bytes) const {
    for (std::size_t at = 0; at + kWord < bytes; at += kWord) {
      std::memcpy(out + at, row + at, kWord);
    }
    std::memcpy(out + bytes - kWord, row + bytes - kWord, kWord);
  }
};

}  // namespace

void gather_rows(std::span<const std::byte* const> rows, std::size_t row_bytes, std::byte* out,
                 const std::byte* const* next_field) {
  if (row_bytes == 8) return gather_scalars<8>(rows, out);
  if (row_bytes == 4) return gather_scalars<4>(rows, out);
  const auto in_place = [&, to = out](const std::byte* row) mutable {
    return row == std::exchange(to, to + row_bytes);
  };
  if (std::ranges::all_of(rows, in_place)) return;
  const auto gather = [=](const auto& copy) {
    const RowPrefetcher prefetcher(rows, row_bytes, next_field);
    std::byte* to = out;
    for (std::size_t i = 0; i < rows.size(); ++i, to += row_bytes) {
      prefetcher.before(i);
      if (rows[i] != to) copy(to, rows[i], row_bytes);
    }
  };
  if (row_bytes < 16 || row_bytes > 256) {
    return gather(
        [](void* to, const void* from, std::size_t size) { std::memcpy(to, from, size); });
  }
  if (row_bytes < 64) return gather(CopyWords<16>());
  gather(CopyWords<64>());
}

LocatedRows::LocatedRows(Reader& reader, RowNumbers rows, const ColumnSet& scratch,
                         const ReadContext& context)
    : reader_(reader), scratch_(scratch), context_(context) {
  for (std::size_t field = 0; field < scratch.fields(); ++field) {
    fields_[field] = {bytes_[field].data(), scratch.at(field, 0), scratch.row_bytes(field)};
  }
  context.scratch.arena().clear();
  count_ = reader.read(rows, refs());
}

std::optional<Fault> LocatedRows::read_instead(std::size_t i, std::int64_t row) {
  Faults faults;
  ReadContext context = context_;
  context.first_position += static_cast<std::int64_t>(i);
  reader_.read({&row, 1}, refs().from_row(i).apart(faults, context));
  if (faults.empty()) return std::nullopt;
  return faults.begin()->second;
}

void LocatedRows::pack(decltype(gather_rows)& gather) const {
  for (std::size_t field = 0; field < scratch_.fields(); ++field) {
    gather(bytes(field), scratch_.row_bytes(field), scratch_.at(field, 0), field_after(field));
  }
}

std::size_t read_packed(Reader& reader, std::int64_t first, std::size_t count, const ColumnSet& out,
                        Scratch& scratch, Faults* faults) {
  for (std::size_t done = 0; done < count;) {
    std::array<std::int64_t, kMaxRowsPerRead> rows;
    const std::size_t wanted = std::min(count - done, rows.size());
    std::iota(rows.begin(), rows.begin() + wanted, first + done);
    const ColumnSet part = out.rows(done, wanted);
    FileWatch files;
    const LocatedRows located(reader, {rows.data(), wanted}, part,
                              {.files = files,
                               .scratch = scratch,
                               .go_on_after = faults != nullptr ? GoOnAfter::all : GoOnAfter::none,
                               .first_position = rows[0]});
    located.pack();
    files.require_unchanged();
    for (const auto& [index, fault] : located.faults()) {
      if (faults == nullptr) fault.raise(rows[index]);
      faults->emplace(rows[index], fault);
    }
    done += located.count();
    if (located.count() < wanted) return done;
  }
  return count;
}

}  // namespace stoker
