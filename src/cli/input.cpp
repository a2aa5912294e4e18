#include "cli/input.hpp"

#include <cstdio>
#include <mutex>

#include "cli/output.hpp"

namespace stoker::cli {

struct Input::Tally {
  void add(const RowError& error) {
    const std::scoped_lock lock(mutex);
    if (error.row() <= latest_row) return;  // a stream's next pass
    latest_row = error.row();
    if (count++ == 0) first = error.what_with(flag_for);
  }

  std::mutex mutex;
  std::int64_t latest_row = -1;
  std::int64_t count = 0;
  std::string first;
};

Input::Input(const SourceFlags& flags) : data_(open_source(flags)) {
  if (!flags.skip_bad_rows) return;
  tally_ = std::make_shared<Tally>();
  ProgressBar bar("finding bad rows");
  data_ = data_.without_bad_rows([tally = tally_](const RowError& error) { tally->add(error); },
                                 bar.callback());
}

std::optional<std::int64_t> Input::rows_left_out() const {
  if (!tally_) return std::nullopt;
  const std::scoped_lock lock(tally_->mutex);
  return tally_->count;
}

void Input::print_left_out() const {
  if (!tally_) return;
  flush_output();
  const std::scoped_lock lock(tally_->mutex);
  const std::int64_t count = tally_->count;
  const std::string text = count == 0 ? "0 bad rows"
                           : count == 1
                               ? "1 bad row: " + tally_->first
                               : fmt::format("{} bad rows. The first: {}", count, tally_->first);
  std::fprintf(stderr, "stoker: left out %s\n", text.c_str());
}

}  // namespace stoker::cli
