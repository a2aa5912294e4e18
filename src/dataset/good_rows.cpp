#include <array>
#include <numeric>

#include "core/messages.hpp"
#include "core/parallel_pass.hpp"
#include "dataset/pictures.hpp"
#include "dataset/view.hpp"

namespace stoker {
namespace {

using OnLeftOut = std::function<void(const RowError&)>;

// More likely a wrong option than bad data.
DataError all_bad(std::int64_t rows, const DataError& first) {
  return data_error("all {} rows are bad. The first: {}", rows, first);
}

class DroppingReader final : public Reader {
 public:
  DroppingReader(std::unique_ptr<Reader> base, const OnLeftOut& left_out)
      : base_(std::move(base)), left_out_(left_out) {}

  std::size_t read(RowNumbers rows, RowRefs out) override {
    std::size_t done = 0;
    while (done < rows.size() && !ended_) done += read_some(rows.size() - done, out.from_row(done));
    if (rows[0] + done == 0 && first_cause_) throw all_bad(next_, *first_cause_);
    return done;
  }

 private:
  // Reads `wanted` rows of the base, and returns how many of them stay.
  std::size_t read_some(std::size_t wanted, const RowRefs& out) {
    std::array<std::int64_t, kMaxRowsPerRead> rows;
    std::iota(rows.begin(), rows.begin() + wanted, next_);
    ReadContext context = out.context();
    context.go_on_after = std::max(context.go_on_after, GoOnAfter::bad_rows);
    context.first_position = next_;
    Faults faults;
    const RowRefs all = out.apart(faults, context);
    const std::size_t count = base_->read({rows.data(), wanted}, all);
    next_ += static_cast<std::int64_t>(count);
    ended_ = count < wanted;
    if (faults.empty()) return count;

    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Fault* const fault = all.fault(i);
      if (fault == nullptr) {
        out.move_row(i, kept++);
      } else if (!fault->is_bad_row()) {
        out.fail(kept++, *fault);
      } else {
        if (!first_cause_) first_cause_ = fault->cause;
        if (left_out_) left_out_(RowError(*fault->cause, rows[i]));
      }
    }
    return kept;
  }

  std::unique_ptr<Reader> base_;
  const OnLeftOut& left_out_;
  std::int64_t next_ = 0;  // of the base
  bool ended_ = false;
  std::optional<DataError> first_cause_;
};

class GoodRowsOfAStream final : public View {
 public:
  GoodRowsOfAStream(const SourcePtr& base, OnLeftOut left_out)
      : View(base, base->schema(), std::nullopt), left_out_(std::move(left_out)) {
    gaps_ = reinterpret_cast<std::uintptr_t>(this);  // which rows it will lose is not known
  }

  std::unique_ptr<Reader> open(const Access& access) const override {
    return std::make_unique<DroppingReader>(base_->open(access), left_out_);
  }

  std::string origin(std::int64_t row) const override {
    return formatted("{}, sample {} of the good ones", title(), row);
  }

 private:
  OnLeftOut left_out_;
};

}  // namespace

Dataset Dataset::without_bad_rows(OnLeftOut left_out, const Progress& progress) const {
  require_unaugmented(*this, "without_bad_rows");
  const SourcePtr checked = decoding_all(source_);
  if (!has_size()) return make_dataset<GoodRowsOfAStream>(checked, std::move(left_out));
  std::vector<std::int64_t> bad_rows;
  std::optional<DataError> first_cause;
  ParallelPass pass(*checked, size());
  const RowBuffer buffer(schema(), pass.most_rows_in_a_load());
  pass.for_each_load(progress, [&](ParallelPass::Load load) {
    Faults found;
    pass.read(load, buffer.columns(), [&](Faults& faults) {
      raise_failures(faults);
      found.merge(faults);
    });
    for (const auto& [row, fault] : found) {
      bad_rows.push_back(row);
      if (!first_cause) first_cause = fault.cause;
      if (left_out) left_out(RowError(*fault.cause, row));
    }
  });
  if (first_cause && std::ssize(bad_rows) == size()) throw all_bad(size(), *first_cause);
  return without_rows(*this, std::move(bad_rows));
}

}  // namespace stoker
