#include "stoker/arrays.hpp"

#include "core/messages.hpp"
#include "dataset/internals.hpp"

namespace stoker {
namespace {

std::int64_t count_samples(const Array& array) {
  const Field& field = array.field();
  const std::size_t bytes = array.bytes().size();
  if (bytes == 0) throw data_error("from_arrays: {} is empty.", in_quotes(field.name));
  if (bytes % size_of(field) != 0) {
    throw data_error(
        "from_arrays: {} has {} elements, which is no whole number of samples of shape {}. Give "
        "the shape of one sample.",
        in_quotes(field.name), bytes / size_of(field.dtype), field.shape);
  }
  return static_cast<std::int64_t>(bytes / size_of(field));
}

class ArraySource final : public RandomAccessSource {
 public:
  explicit ArraySource(std::vector<Array> arrays)
      : RandomAccessSource({}, 0), arrays_(std::move(arrays)) {
    for (const Array& array : arrays_) schema_.push_back(array.field());
    check_schema(schema_);
    size_ = count_samples(arrays_[0]);
    for (const Array& array : arrays_) {
      if (const std::int64_t size = count_samples(array); size != size_) {
        throw data_error(
            "from_arrays: {} has {} samples, but {} has {}. Check that each shape is that of one "
            "sample.",
            in_quotes(array.field().name), size, in_quotes(schema_[0].name), *size_);
      }
    }
  }

  std::string describe() const override { return "arrays in memory"; }
  Storage storage() const override { return {.cheap = true}; }

  void read(RowNumbers rows, RowRefs out) const override {
    for (std::size_t field = 0; field < arrays_.size(); ++field) {
      const FieldRefs refs = out[field];
      refs.point_at(rows, arrays_[field].bytes().data(), refs.row_bytes);
    }
  }

 private:
  std::vector<Array> arrays_;
};

}  // namespace

Dataset from_arrays(std::vector<Array> arrays) {
  return make_dataset<ArraySource>(std::move(arrays));
}

}  // namespace stoker
