#include "loader/shuffle_window.hpp"

#include <algorithm>

#include "core/gather.hpp"
#include "order/random.hpp"

namespace stoker {

ShuffleWindow::ShuffleWindow(const Schema& schema, std::int64_t window, std::int64_t capacity)
    : window_(window),
      capacity_(capacity),
      held_(schema, capacity),
      most_per_read_(rows_per_decoding(sample_bytes(schema))),
      arrivals_(schema, most_per_read_) {
  places_.reserve(capacity);
}

void ShuffleWindow::start(std::unique_ptr<Reader> reader, std::uint64_t key) {
  reader_ = std::move(reader);
  key_ = key;
  read_ = 0;
  taken_ = 0;
}

void ShuffleWindow::refill() {
  while (reader_ && read_ < taken_ + capacity_) {
    const std::size_t wanted = std::min(most_per_read_, taken_ + capacity_ - read_);
    BadRows bad;
    const std::size_t count = read_packed(*reader_, read_, wanted, arrivals_.columns(), &bad);
    for (std::size_t i = 0; i < count; ++i, ++read_) {
      if (read_ == std::ssize(places_) && read_ < capacity_) {
        places_.push_back(read_);
        held_.notes.emplace_back();
      }
      const std::int64_t place = places_[read_ % capacity_];
      copy_row(arrivals_.columns(), i, held_.buffer.columns(), place);
      held_.notes[place] = {read_, bad.contains(read_) ? bad[read_] : nullptr};
    }
    if (count < wanted) reader_.reset();
  }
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
