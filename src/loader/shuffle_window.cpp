#include "loader/shuffle_window.hpp"

#include <algorithm>

#include "core/gather.hpp"
#include "order/random.hpp"

namespace stoker {

ShuffleWindow::ShuffleWindow(const Schema& schema, std::int64_t window, std::int64_t capacity)
    : window_(window), capacity_(capacity), held_(schema, capacity) {
  places_.reserve(capacity);
}

void ShuffleWindow::start(std::unique_ptr<Reader> reader, std::uint64_t key) {
  reader_ = std::move(reader);
  key_ = key;
  read_ = 0;
  taken_ = 0;
}

void ShuffleWindow::refill() {
  for (; reader_ && read_ < taken_ + capacity_; ++read_) {
    if (read_ == std::ssize(places_) && read_ < capacity_) {
      places_.push_back(read_);
      held_.notes.emplace_back();
    }
    const std::int64_t place = places_[read_ % capacity_];
    BadRows bad;
    if (read_packed(*reader_, read_, 1, held_.buffer.columns().rows(place, 1), &bad) == 0) {
      return reader_.reset();
    }
    held_.notes[place] = {read_, bad.empty() ? nullptr : bad.begin()->second};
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
