// The public kinds of source, as the library reads them.
#include "core/messages.hpp"
#include "dataset/internals.hpp"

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

class SourceAdapter final : public Adapter<Source, RandomAccessSource> {
 public:
  using Adapter::Adapter;

  // A Source does not say which row failed, so after a failure each is read alone.
  void read(RowNumbers rows, RowRefs out) const override {
    const ColumnSet columns = out.claim(rows.size());
    try {
      source_->read(rows, columns);
    } catch (...) {
      if (rows.size() == 1) return out.fail(0, std::current_exception());
      if (out.on_failure() == OnFailure::stop) throw;
      bool some_fail = false;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto error = error_of([&] { source_->read(rows.subspan(i, 1), columns.rows(i, 1)); });
        if (error) out.fail(i, error);
        some_fail = some_fail || error;
      }
      if (!some_fail) throw;
    }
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
      } catch (const DataError&) {
        if (out.on_failure() == OnFailure::stop) throw;  // there may be no quick way past it
        out.fail(i, std::current_exception());
      } catch (...) {
        breakdown_ = std::current_exception();
      }
      if (breakdown_) out.fail(i, breakdown_);
    }
    return rows.size();
  }

 private:
  std::unique_ptr<SequentialSource::Reader> reader_;
  std::stop_token stop_;
  std::exception_ptr breakdown_;  // spoils the rest of the pass
};

class SequentialAdapter final : public Adapter<SequentialSource, RowSource> {
 public:
  using Adapter::Adapter;

  std::unique_ptr<Reader> open(const Access& access) const override {
    return std::make_unique<ReaderAdapter>(source_->open(), access.stop);
  }
};

}  // namespace

SourcePtr Dataset::adapt(const std::shared_ptr<const Source>& source) {
  if (!source) throw OptionError("Dataset: the source is a null pointer.");
  return std::make_shared<SourceAdapter>(source, source->size());
}

SourcePtr Dataset::adapt(const std::shared_ptr<const SequentialSource>& source) {
  if (!source) throw OptionError("Dataset: the source is a null pointer.");
  return std::make_shared<SequentialAdapter>(source, std::nullopt);
}

}  // namespace stoker
