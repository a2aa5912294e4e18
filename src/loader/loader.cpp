#include "stoker/loader.hpp"

#include <algorithm>

#include "loader/batch_cursor.hpp"
#include "loader/saved_state.hpp"

namespace stoker {

class Loader::Impl {
 public:
  Impl(const Dataset& data, const LoaderOptions& options)
      : cursor(data, options,
               options.device.is_cuda() ? make_cuda_backend(options.device) : make_cpu_backend()),
        state_format(data, options) {}

  BatchCursor cursor;
  StateFormat state_format;
};

Loader::Loader(const Dataset& data, const LoaderOptions& options)
    : impl_(std::make_unique<Impl>(data, options)) {}

Loader::~Loader() = default;
Loader::Loader(Loader&&) noexcept = default;
Loader& Loader::operator=(Loader&&) noexcept = default;

Batch Loader::next() { return impl_->cursor.next(); }

Loader::Epoch Loader::epoch() & { return {impl_.get(), position().epoch}; }

Loader::Epoch Loader::epoch(std::int64_t number) & {
  seek({number, 0});
  return epoch();
}

bool Loader::wait_for(std::chrono::milliseconds most) {
  constexpr std::chrono::milliseconds kForEver = std::chrono::years(100);
  return impl_->cursor.wait_until(Clock::now() + std::clamp(most, {}, kForEver));
}

std::int64_t Loader::steps_per_epoch() const {
  const Steps& steps = impl_->cursor.steps();
  if (steps.epoch_size != kUnknownSize) return steps.count_from(0);
  throw OptionError(
      "steps_per_epoch: the data is read forwards only, so its size is unknown. Use an indexed "
      "source, such as open_csv.");
}

std::vector<std::string> Loader::fields() const {
  std::vector<std::string> names;
  for (const Field& field : impl_->cursor.delivered()) names.push_back(field.name);
  return names;
}

Position Loader::position() const { return impl_->cursor.position(); }
void Loader::seek(Position position) { impl_->cursor.seek(position); }

std::string Loader::save_state() const { return impl_->state_format.write(position()); }
void Loader::load_state(std::string_view state) { seek(impl_->state_format.read(state)); }

std::vector<RowError> Loader::bad_rows() const { return impl_->cursor.bad_rows(); }
Plan Loader::plan() const { return impl_->cursor.plan(); }
Stats Loader::stats() const { return impl_->cursor.stats(); }

std::optional<Batch>& Loader::Epoch::current() {
  if (!taken_) batch_ = loader_->cursor.next_in(number_);
  taken_ = true;
  return batch_;
}

}  // namespace stoker
