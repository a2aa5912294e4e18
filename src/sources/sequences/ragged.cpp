#include "core/elements.hpp"
#include "core/messages.hpp"
#include "core/sequences.hpp"
#include "dataset/internals.hpp"
#include "stoker/arrays.hpp"

namespace stoker {
namespace {

Field sequence_of(Field item) {
  item.shape.insert(item.shape.begin(), kVariable);
  return item;
}

class RaggedArray final : public RandomAccessSource {
 public:
  RaggedArray(const Array& values, std::vector<std::int64_t> offsets)
      : RandomAccessSource({sequence_of(values.field())}, std::ssize(offsets) - 1),
        values_(values),
        offsets_(std::move(offsets)) {}

  std::string describe() const override { return "sequences in memory"; }
  Storage storage() const override { return {.cheap = true}; }
  SourcePtr items(std::int64_t begin, std::int64_t end) const override {
    if (offsets_[begin] == offsets_[end]) return nullptr;
    const Dataset all = from_arrays({values_});
    return source_of(end - begin == size_ ? all : all.slice(offsets_[begin], offsets_[end]));
  }

  void read(RowNumbers rows, RowRefs out) const override {
    const FieldRefs refs = out[0];
    const std::size_t each = item_bytes(schema_[0]);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::int64_t start = offsets_[rows[i]];
      store(refs.claim(i),
            SequenceRef{values_.bytes().data() + start * each, offsets_[rows[i] + 1] - start});
    }
  }

 private:
  Array values_;
  std::vector<std::int64_t> offsets_;
};

std::vector<std::int64_t> widened_offsets(const Array& offsets) {
  const DType dtype = offsets.field().dtype;
  if (!is_integer(dtype) || !offsets.field().shape.empty()) {
    throw option_error("from_ragged: the offsets are {}. Give a flat array of integers.",
                       offsets.field());
  }
  std::vector<std::int64_t> wide(offsets.bytes().size() / size_of(dtype));
  visit_dtype(dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      for (std::size_t i = 0; i < wide.size(); ++i) {
        wide[i] = widen<std::int64_t>(load<T>(&offsets.bytes()[i * sizeof(T)]));
      }
    }
  });
  return wide;
}

}  // namespace

Dataset from_ragged(const Array& values, const Array& offsets) {
  const Field& item = values.field();
  check_schema({sequence_of(item)});
  std::vector<std::int64_t> starts = widened_offsets(offsets);
  const std::size_t bytes = values.bytes().size();
  if (bytes % size_of(item) != 0) {
    throw data_error(
        "from_ragged: {} has {} elements, which is no whole number of items of shape {}. Give the "
        "shape of one item.",
        in_quotes(item.name), bytes / size_of(item.dtype), item.shape);
  }
  const auto total = static_cast<std::int64_t>(bytes / size_of(item));
  if (starts.size() < 2 || starts.front() != 0 || starts.back() != total) {
    throw data_error(
        "from_ragged: the offsets are {}{}, but {} has {} items. Give 0, the start of each further "
        "sequence, and then that total; lengths must first be summed.",
        starts.empty() ? "none" : list_of(starts, 4),
        starts.size() > 4 ? formatted(" up to {}", starts.back()) : "", in_quotes(item.name),
        total);
  }
  for (std::size_t i = 1; i < starts.size(); ++i) {
    if (starts[i] >= starts[i - 1] && starts[i] - starts[i - 1] <= kLongestSequence) continue;
    throw data_error(
        "from_ragged: offset {} is {}, after {}. Give offsets that never go back, at most {} "
        "apart.",
        i, starts[i], starts[i - 1], kLongestSequence);
  }
  return make_dataset<RaggedArray>(values, std::move(starts));
}

}  // namespace stoker
