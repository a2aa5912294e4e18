#include "core/row_source.hpp"

#include "core/messages.hpp"

namespace stoker {
namespace {

class RandomAccessReader final : public Reader {
 public:
  explicit RandomAccessReader(const RandomAccessSource& source) : source_(source) {}

  std::size_t read(RowNumbers rows, RowRefs out) override {
    source_.read(rows, out);
    return rows.size();
  }
  void prefetch(RowNumbers rows) override { source_.prefetch(rows); }

 private:
  const RandomAccessSource& source_;
};

}  // namespace

std::string RowSource::title() const {
  const std::string description = describe();
  return description.substr(0, description.find('\n'));
}

std::string RowSource::origin(std::int64_t row) const {
  return formatted("{}, sample {}", title(), row);
}

std::unique_ptr<Reader> RandomAccessSource::open(Access access) const {
  // Data that fits gets no advice, which leaves that of a larger loader on the same file alone.
  if (access != Access::usual) advise(access);
  return std::make_unique<RandomAccessReader>(*this);
}

}  // namespace stoker
