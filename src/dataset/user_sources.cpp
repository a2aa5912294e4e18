// The public kinds of source, as the library reads them.
#include "core/messages.hpp"
#include "dataset/internals.hpp"
#include "dataset/sample_frame.hpp"
#include "dataset/user_code.hpp"

namespace stoker {
namespace {

template <class Kind, class Base>
class Adapter : public Base {
 public:
  Adapter(std::shared_ptr<const Kind> source, std::optional<std::int64_t> size)
      : Base(source->schema(), size), source_(std::move(source)) {}

  std::string describe() const override { return source_->describe(); }
  std::vector<std::string> class_names() const override { return source_->class_names(); }

 protected:
  std::shared_ptr<const Kind> source_;
};

// Returns whether the caller stops there. It then never looks at the later rows of the `count`, and
// no view should work on them.
bool fail_and_stop(const RowRefs& out, std::size_t i, std::size_t count, const Fault& fault) {
  out.fail(i, fault);
  if (!out.context().stops_at(fault)) return false;
  const Fault unread = Fault::failure(fault.error(0));
  while (++i < count) out.fail(i, unread);
  return true;
}

class SampleAdapter final : public Adapter<SampleSource, RandomAccessSource> {
 public:
  explicit SampleAdapter(const std::shared_ptr<const SampleSource>& source)
      : Adapter(source, source->size()) {
    has_pictures_ = std::ranges::any_of(schema_, is_picture_field);
  }

  Storage storage() const override { return {.scratch_bytes = usual_arena_bytes(schema_)}; }

  std::string origin(std::int64_t row) const override {
    const std::string own = source_->origin(row);
    return own.empty() ? Adapter::origin(row) : own;
  }

  void read(RowNumbers rows, RowRefs out) const override {
    SampleFrame frame(schema_, out.context().scratch.arena(), &pictures_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t field = 0; field < out.fields(); ++field) {
        frame.point_at_room(field, out[field].claim(i), rows[i]);
      }
      const auto fault = run_user_code(*this, rows[i], "read", [&] {
        source_->read(rows[i], frame.sample());
        frame.require_all_set();
      });
      if (fault && fail_and_stop(out, i, rows.size(), *fault)) return;
    }
  }

 private:
  OwnPictures pictures_{*this};
};

class SourceAdapter final : public Adapter<Source, RandomAccessSource> {
 public:
  using Adapter::Adapter;

  Storage storage() const override { return {.may_vary = true}; }

  void read(RowNumbers rows, RowRefs out) const override {
    const ColumnSet columns = out.claim(rows.size());
    try {
      source_->read(rows, columns);
    } catch (...) {
      const Fault fault = Fault::caught();
      if (rows.size() == 1) return out.fail(0, fault);
      if (!fault.is_bad_row() && out.context().stops_at(fault)) throw;
      if (!read_each_alone(rows, columns, out)) throw;
    }
  }

 private:
  // A Source does not say which row failed. Returns whether any does so again.
  [[nodiscard]] bool read_each_alone(RowNumbers rows, const ColumnSet& columns,
                                     const RowRefs& out) const {
    bool some_fail = false;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      try {
        source_->read(rows.subspan(i, 1), columns.rows(i, 1));
      } catch (...) {
        some_fail = true;
        if (fail_and_stop(out, i, rows.size(), Fault::caught())) break;
      }
    }
    return some_fail;
  }
};

class ReaderAdapter final : public Reader {
 public:
  ReaderAdapter(std::unique_ptr<SequentialSource::Reader> reader, std::stop_token stop)
      : reader_(std::move(reader)), stop_(std::move(stop)) {}

  std::size_t read(RowNumbers rows, RowRefs out) override {
    std::array<std::span<std::byte>, kMaxFields> row;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (stop_.stop_requested()) throw Error("the loader has been destroyed.");
      for (std::size_t field = 0; field < out.fields(); ++field) {
        row[field] = {out[field].claim(i), out[field].row_bytes};
      }
      try {
        if (!breakdown_ && !reader_->read({row.data(), out.fields()})) return i;
        bad_in_a_row_ = 0;
      } catch (...) {
        const Fault fault = Fault::caught();
        if (fault.is_bad_row() && ++bad_in_a_row_ < kMostBadInARow) {
          out.fail(i, fault);
          if (!out.context().stops_at(fault)) continue;
        }
        breakdown_ = std::current_exception();  // there may be no quick way past it
      }
      if (breakdown_) out.fail(i, Fault::failure(breakdown_));
    }
    return rows.size();
  }

 private:
  // A reader with no way on throws for ever, and nothing else tells that from bad rows.
  static constexpr int kMostBadInARow = 1 << 16;

  std::unique_ptr<SequentialSource::Reader> reader_;
  std::stop_token stop_;
  int bad_in_a_row_ = 0;
  std::exception_ptr breakdown_;  // spoils the rest of the pass
};

class SequentialAdapter final : public Adapter<SequentialSource, RowSource> {
 public:
  using Adapter::Adapter;

  std::unique_ptr<Reader> open(const Access& access) const override {
    return std::make_unique<ReaderAdapter>(source_->open(), access.stop);
  }
};

void require_fixed_shapes(const Schema& schema) {
  if (std::ranges::none_of(schema, is_variable)) return;
  throw option_error(
      "Dataset: the fields {} vary in shape, but this kind of source fills columns of one shape. "
      "Derive from SampleSource instead.",
      list_of(schema));
}

}  // namespace

SourcePtr Dataset::adapt(const std::shared_ptr<const Source>& source) {
  if (!source) throw OptionError("Dataset: the source is a null pointer.");
  require_fixed_shapes(source->schema());
  return std::make_shared<SourceAdapter>(source, source->size());
}

SourcePtr Dataset::adapt(const std::shared_ptr<const SampleSource>& source) {
  if (!source) throw OptionError("Dataset: the source is a null pointer.");
  return std::make_shared<SampleAdapter>(source);
}

SourcePtr Dataset::adapt(const std::shared_ptr<const SequentialSource>& source) {
  if (!source) throw OptionError("Dataset: the source is a null pointer.");
  require_fixed_shapes(source->schema());
  return std::make_shared<SequentialAdapter>(source, std::nullopt);
}

}  // namespace stoker
