#include "loader/shuffle_window.hpp"

#include <algorithm>

#include "order/random.hpp"
#include "stoker/error.hpp"

namespace stoker {

ShuffleWindow::ShuffleWindow(const Schema& schema, std::int64_t window, std::int64_t capacity)
    : window_(window), capacity_(capacity), held_(schema, capacity) {
  places_.reserve(capacity);
}

void ShuffleWindow::start(std::unique_ptr<SequentialSource::Reader> reader, std::uint64_t key) {
  reader_ = std::move(reader);
  breakdown_ = nullptr;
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
    HeldRows::Note& note = held_.notes[place];
    note = {read_, breakdown_};
    try {
      if (!breakdown_ && !reader_->read(held_.buffer.columns().rows(place, 1))) {
        reader_.reset();
        return;
      }
    } catch (const DataError&) {
      note.error = std::current_exception();
    } catch (...) {
      note.error = breakdown_ = std::current_exception();
    }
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
