#include "stoker/dataset.hpp"

#include <algorithm>
#include <numeric>

#include "core/fields.hpp"
#include "core/text.hpp"
#include "dataset/dataset_access.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

class IndexedReader final : public SequentialSource::Reader {
 public:
  explicit IndexedReader(const Source& source) : source_(source) {}

  bool read(Columns out) override {
    if (next_ == source_.size()) return false;
    const std::int64_t row = next_++;
    source_.read({&row, 1}, out);
    return true;
  }

 private:
  const Source& source_;
  std::int64_t next_ = 0;
};

}  // namespace

const SourceInfo& Dataset::info() const {
  if (indexed_) return *indexed_;
  return *sequential_;
}

void Dataset::validate() const {
  if (!indexed_ && !sequential_) throw OptionError("Dataset: the source is a null pointer.");
  check_schema(schema());
  if (has_size() && size() < 0) {
    throw OptionError(formatted("Dataset: the source gives its size as {}.", size()));
  }
}

std::int64_t Dataset::size() const {
  if (indexed_) return indexed_->size();
  throw OptionError(formatted(
      "{} is read forwards only, so its size is unknown. Use an indexed source, such as open_csv.",
      title_of(*this)));
}

std::string Dataset::describe() const { return describe_with(in_backticks); }

std::string Dataset::describe_with(const OptionSpelling& spelling) const {
  std::string text = info().describe();
  text += formatted("\n  samples: {}", has_size() ? std::to_string(size()) : "unknown until read");
  for (const Field& field : schema()) text += formatted("\n  field {}", field);
  return spell_options(text, spelling);
}

std::string title_of(const Dataset& data) {
  const std::string description = DatasetAccess::info(data).describe();
  return description.substr(0, description.find('\n'));
}

std::unique_ptr<SequentialSource::Reader> open_reader(const Dataset& data) {
  if (data.has_size()) return std::make_unique<IndexedReader>(*DatasetAccess::indexed(data));
  return DatasetAccess::sequential(data)->open();
}

void for_each_chunk(const Dataset& data,
                    const std::function<void(const ColumnSet&, std::size_t)>& use) {
  constexpr std::size_t kChunkBytes = std::size_t{1} << 20;
  const std::size_t capacity =
      std::clamp<std::size_t>(kChunkBytes / sample_bytes(data.schema()), 1, 4096);
  const RowBuffer buffer(data.schema(), capacity);
  if (data.has_size()) {
    std::vector<std::int64_t> rows;
    for (std::int64_t first = 0; first < data.size(); first += std::ssize(rows)) {
      rows.resize(std::min<std::size_t>(capacity, data.size() - first));
      std::iota(rows.begin(), rows.end(), first);
      const ColumnSet columns = buffer.columns().rows(0, rows.size());
      DatasetAccess::indexed(data)->read(rows, columns);
      use(columns, rows.size());
    }
    return;
  }
  const auto reader = open_reader(data);
  for (std::size_t count = capacity; count == capacity;) {
    count = 0;
    while (count < capacity && reader->read(buffer.columns().rows(count, 1))) ++count;
    if (count > 0) use(buffer.columns().rows(0, count), count);
  }
}

}  // namespace stoker
