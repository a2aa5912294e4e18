#include "loader/stream_stand_ins.hpp"

#include <array>
#include <deque>

#include "core/owned_rows.hpp"
#include "order/sampler.hpp"

namespace stoker {
namespace {

class ReplacingReader final : public Reader {
 public:
  ReplacingReader(std::unique_ptr<Reader> base, const Schema& schema, std::int64_t max_bad_rows)
      : base_(std::move(base)),
        most_leading_(std::max<std::int64_t>(max_bad_rows, kStandInTries)),
        kept_(schema, kKeptRows) {}

  std::size_t read(RowNumbers rows, RowRefs out) override {
    if (rows[0] == 0) read_to_a_good_row(out);
    std::size_t done = 0;
    for (; done < rows.size() && rows[done] < read_ahead_; ++done) {
      if (leading_.empty()) {
        copy_kept(0, out, done);
        continue;
      }
      out.fail(done, std::move(leading_.front()));
      leading_.pop_front();
      replace(out, done, rows[done]);
    }
    if (done == rows.size() || ended_) return done;

    const std::size_t end = done + base_->read(rows.subspan(done), out.from_row(done));
    for (; done < end; ++done) {
      if (out.fault(done) != nullptr) {
        replace(out, done, rows[done]);
      } else {
        consider_keeping(out, done, rows[done]);
      }
    }
    return end;
  }

 private:
  static constexpr std::uint64_t kKeptRows = 32;
  static constexpr std::uint64_t kOneKeptIn = 16;

  // Bad rows at the very start have none before them, and get the first after.
  void read_to_a_good_row(const RowRefs& out) {
    ReadContext context = out.context();
    key_ = key_for(Purpose::stand_in, context.seed, context.epoch);
    while (read_ahead_ <= most_leading_) {
      Faults faults;
      context.first_position = read_ahead_;
      const RowRefs one = out.apart(faults, context);
      ended_ = base_->read({&read_ahead_, 1}, one) == 0;
      if (ended_) return;
      if (faults.empty()) consider_keeping(one, 0, read_ahead_);
      ++read_ahead_;
      if (faults.empty()) return;
      if (!leading_.emplace_back(faults.begin()->second).is_bad_row()) return;
    }
  }

  void consider_keeping(const RowRefs& out, std::size_t i, std::int64_t row) {
    const std::uint64_t place =
        kept_count_ < kKeptRows ? kept_count_++ : below(draw(key_, row), kKeptRows * kOneKeptIn);
    if (place >= kKeptRows) return;
    kept_rows_[place] = row;
    kept_.put(place, [&](std::size_t field) { return out[field].bytes[i]; });
  }

  void replace(const RowRefs& out, std::size_t i, std::int64_t row) const {
    Fault& fault = *out.fault(i);
    if (!fault.is_bad_row() || kept_count_ == 0) return;
    const std::uint64_t place = below(draw(key_, row), kept_count_);
    fault.stand_in = kept_rows_[place];
    copy_kept(place, out, i);
  }

  void copy_kept(std::size_t place, const RowRefs& out, std::size_t i) const {
    kept_.get(
        place, [&](std::size_t field) { return out[field].claim(i); },
        out.context().scratch.arena());
  }

  std::unique_ptr<Reader> base_;
  std::int64_t most_leading_;
  std::uint64_t key_ = 0;

  std::int64_t read_ahead_ = 0;  // the leading faults, and the good row after them if there is one
  std::deque<Fault> leading_;
  bool ended_ = false;  // among those

  OwnedRows kept_;
  std::array<std::int64_t, kKeptRows> kept_rows_{};
  std::uint64_t kept_count_ = 0;
};

}  // namespace

std::unique_ptr<Reader> with_stand_ins(std::unique_ptr<Reader> pass, const Schema& schema,
                                       std::int64_t max_bad_rows) {
  return std::make_unique<ReplacingReader>(std::move(pass), schema, max_bad_rows);
}

}  // namespace stoker
