#include "loader/shuffle_window.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/gather.hpp"
#include "order/random.hpp"

namespace stoker {

ShuffleWindow::ShuffleWindow(const RowSource& source, std::int64_t window, std::int64_t capacity)
    : window_(window),
      capacity_(capacity),
      held_(source.schema(), capacity),
      most_per_read_(rows_per_decoding(source)),
      arrivals_(source.schema(), most_per_read_) {
  places_.reserve(capacity);
}

void ShuffleWindow::start(std::unique_ptr<Reader> reader, std::uint64_t seed, std::int64_t epoch) {
  reader_ = std::move(reader);
  failure_ = nullptr;
  seed_ = seed;
  epoch_ = epoch;
  key_ = key_for(Purpose::order, seed, epoch);
  read_ = 0;
  taken_ = 0;
}

void ShuffleWindow::read_ahead(std::int64_t count) {
  while (reader_ && read_ < taken_ + count) {
    if (!failure_) {
      failure_ = error_of([&] { read(std::min(most_per_read_, taken_ + count - read_)); });
    }
    if (failure_) std::rethrow_exception(failure_);
  }
}

void ShuffleWindow::read(std::int64_t count) {
  std::array<std::int64_t, kMaxRowsPerRead> rows;
  std::iota(rows.begin(), rows.begin() + count, read_);
  FileWatch files;
  const LocatedRows located(*reader_, std::span(rows).first(count), arrivals_.columns(),
                            {files, scratch_, GoOnAfter::all, seed_, epoch_, read_});
  for (std::size_t i = 0; i < located.count(); ++i) {
    if (rows[i] == std::ssize(places_) && rows[i] < capacity_) {
      places_.push_back(rows[i]);
      held_.notes.emplace_back(0, nullptr);
    }
    const std::int64_t place = places_[rows[i] % capacity_];
    const auto found = located.faults().find(static_cast<std::int64_t>(i));
    const Fault* const fault = found != located.faults().end() ? &found->second : nullptr;
    held_.buffer.put(
        place, [&](std::size_t field) { return located.bytes(field)[i]; },
        fault != nullptr && fault->stand_in < 0);
    held_.notes[place] = {rows[i], fault};
  }
  files.require_unchanged();
  read_ += static_cast<std::int64_t>(located.count());
  if (std::cmp_less(located.count(), count)) reader_.reset();
}

std::int64_t ShuffleWindow::take() {
  const std::int64_t choices = std::min(window_, read_ - taken_);
  const auto ahead = static_cast<std::int64_t>(below(draw(key_, taken_), choices));
  std::int64_t& next = places_[taken_ % capacity_];
  if (ahead > 0) std::swap(next, places_[(taken_ + ahead) % capacity_]);
  ++taken_;
  return next;
}

}  // namespace stoker
