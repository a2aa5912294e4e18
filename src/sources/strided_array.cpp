#include "sources/strided_array.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/elements.hpp"
#include "core/gather.hpp"
#include "core/messages.hpp"
#include "dataset/internals.hpp"
#include "stoker/arrays.hpp"
#include "stoker/detail/strided.hpp"

namespace stoker {
namespace {

static_assert(std::endian::native == std::endian::little, "formats are read as little-endian");

// Bytes from one element to the next along each axis of an array, the rows' first.
Shape strides_of(const Shape& extents, DType dtype, bool fortran_order) {
  Shape strides(extents.size());
  auto stride = static_cast<std::int64_t>(size_of(dtype));
  for (std::size_t i = 0; i < extents.size(); ++i) {
    const std::size_t axis = fortran_order ? i : extents.size() - 1 - i;
    strides[axis] = std::exchange(stride, stride * extents[axis]);
  }
  return strides;
}

// Whether each sample is packed in C order.
bool is_packed(const Shape& extents, const Shape& strides, DType dtype) {
  const Shape packed = strides_of(extents, dtype, false);
  for (std::size_t axis = 1; axis < extents.size(); ++axis) {
    if (extents[axis] > 1 && strides[axis] != packed[axis]) return false;
  }
  return true;
}

Shape extents_of(std::int64_t rows, Shape shape) {
  shape.insert(shape.begin(), rows);
  return shape;
}

// One array with any strides. A sample that is packed is read where it lies.
class StridedArray final : public RandomAccessSource {
 public:
  /// `array` starts with the first element, and is empty if it is not of a file.
  StridedArray(SharedBytes array, const Field& field, std::int64_t rows, Shape strides,
               bool swapped, std::string description)
      : RandomAccessSource({field}, rows),
        array_(std::move(array)),
        strides_(std::move(strides)),
        packed_(is_packed(extents_of(rows, field.shape), strides_, field.dtype)),
        swapped_(swapped && size_of(field.dtype) > 1),
        description_(std::move(description)) {}

  std::string describe() const override { return description_; }
  Storage storage() const override {
    const std::size_t bytes = array_.file != nullptr ? *size_ * size_of(schema_[0]) : 0;
    return {static_cast<double>(bytes), packed_};
  }

  // In a file, a sample that is not packed is in Fortran order: each element in a column of its
  // own.
  void locate(RowNumbers rows, Extents& out) const override {
    constexpr std::int64_t kMostColumns = 1024;
    const std::int64_t columns = packed_ ? 1 : elements_of(schema_[0]);
    if (array_.file == nullptr || columns > kMostColumns) return;
    const std::size_t bytes = size_of(schema_[0]) / columns;
    for (std::size_t first = 0, end = 1; first < rows.size(); first = end++) {
      while (end < rows.size() && rows[end] == rows[end - 1] + 1) ++end;
      for (std::int64_t column = 0; column < columns; ++column) {
        const std::size_t start = column * *size_ * bytes;
        array_.locate(start + rows[first] * strides_[0],
                      start + rows[end - 1] * strides_[0] + bytes, out);
      }
    }
  }

  bool find_adjacent(std::int64_t first, std::int64_t /*count*/,
                     std::span<Adjacent> fields) const override {
    if (!packed_ || swapped_ || std::cmp_not_equal(strides_[0], size_of(schema_[0]))) return false;
    const std::int64_t start = first * strides_[0];
    fields[0] = {array_.bytes.data() + start, array_.file, array_.offset + start};
    return true;
  }

  void read(RowNumbers rows, RowRefs out) const override {
    out.watch(array_.file);
    const FieldRefs refs = out[0];
    refs.point_at(rows, array_.bytes.data(), strides_[0]);
    if (packed_ && !swapped_) return;
    const DType dtype = schema_[0].dtype;
    if (packed_) {
      gather_rows({refs.bytes, rows.size()}, refs.row_bytes, refs.scratch, nullptr);
    } else {
      visit_dtype(dtype,
                  [&]<class T>(T) { gather_axis<T>(0, 0, refs, rows.size(), refs.scratch); });
    }
    static_cast<void>(out.claim(rows.size()));
    if (swapped_) swap_bytes({refs.scratch, rows.size() * refs.row_bytes}, dtype);
  }

 private:
  // Copies what lies `offset` bytes into each row, from `axis` of the sample on. Returns the end of
  // that in the first row.
  template <class T>
  std::byte* gather_axis(std::size_t axis, std::int64_t offset, FieldRefs refs, std::size_t rows,
                         std::byte* to) const {
    const std::int64_t extent = schema_[0].shape[axis];
    const std::int64_t stride = strides_[axis + 1];
    if (axis + 1 < schema_[0].shape.size()) {
      for (std::int64_t i = 0; i < extent; ++i) {
        to = gather_axis<T>(axis + 1, offset + i * stride, refs, rows, to);
      }
      return to;
    }
    const auto copy = [&](std::size_t row, std::int64_t i) {
      store(to + row * refs.row_bytes + i * sizeof(T),
            load<T>(refs.bytes[row] + offset + i * stride));
    };
    // The inner loop goes the way in which elements lie closer.
    if (std::abs(strides_[0]) < std::abs(stride)) {
      for (std::int64_t i = 0; i < extent; ++i) {
        for (std::size_t row = 0; row < rows; ++row) copy(row, i);
      }
    } else {
      for (std::size_t row = 0; row < rows; ++row) {
        for (std::int64_t i = 0; i < extent; ++i) copy(row, i);
      }
    }
    return to + extent * sizeof(T);
  }

  SharedBytes array_;
  Shape strides_;  // in bytes
  bool packed_;
  bool swapped_;
  std::string description_;
};

}  // namespace

std::string ArrayLayout::summary() const {
  return formatted("{} {}", extents_of(rows, shape), dtype);
}

std::size_t ArrayLayout::checked_bytes(std::string_view name) const {
  if (const auto objection = objection_to(dtype, shape)) {
    throw data_error(
        "{}: {}. Check that samples lie along the first axis, and that the header is not damaged.",
        name, *objection);
  }
  if (rows < 1) {
    throw data_error("{} holds no samples. Check that whatever wrote it finished.", name);
  }
  const std::size_t row_bytes = size_of(Field{"", dtype, shape});
  if (static_cast<std::size_t>(rows) > (std::size_t{1} << 60) / row_bytes) {
    throw data_error(
        "{} claims to hold {}, which no file can. Its header is damaged; copy it again.", name,
        summary());
  }
  return offset + rows * row_bytes;
}

Dataset array_dataset(const SharedBytes& contents, ArrayLayout layout, std::string description) {
  Shape strides =
      strides_of(extents_of(layout.rows, layout.shape), layout.dtype, layout.fortran_order);
  if (layout.stride != 0) strides[0] = static_cast<std::int64_t>(layout.stride);
  return make_dataset<StridedArray>(
      contents.from(layout.offset), Field{"data", layout.dtype, std::move(layout.shape)},
      layout.rows, std::move(strides), layout.swapped, std::move(description));
}

Dataset detail::from_strided(std::string name, Strided array) {
  if (array.extents.empty()) {
    throw option_error("{} is a single number. Give an array of samples.", in_quotes(name));
  }
  Field field{std::move(name), array.dtype, {array.extents.begin() + 1, array.extents.end()}};
  check_schema({field});
  const auto element_bytes = static_cast<std::int64_t>(size_of(array.dtype));
  for (std::int64_t& stride : array.strides) stride *= element_bytes;
  if (array.extents[0] == 0) throw data_error("{} is empty.", in_quotes(field.name));
  return make_dataset<StridedArray>(
      SharedBytes{{static_cast<const std::byte*>(array.start), 0}, std::move(array.owner)}, field,
      array.extents[0], std::move(array.strides), false, "arrays in memory");
}

Dataset from_arrays(std::vector<Array> arrays) {
  Schema schema(arrays.size());
  std::ranges::transform(arrays, schema.begin(), &Array::field);
  check_schema(schema);
  std::optional<Dataset> all;
  for (const Array& array : arrays) {
    const Field& field = array.field();
    if (is_sequence(field)) {
      throw option_error("from_arrays: the field {} varies in length. Use from_ragged.", field);
    }
    const std::size_t bytes = array.bytes().size();
    const auto rows = static_cast<std::int64_t>(bytes / size_of(field));
    if (bytes == 0) throw data_error("from_arrays: {} is empty.", in_quotes(field.name));
    if (bytes % size_of(field) != 0) {
      throw data_error(
          "from_arrays: {} has {} elements, which is no whole number of samples of shape {}. Give "
          "the shape of one sample.",
          in_quotes(field.name), bytes / size_of(field.dtype), field.shape);
    }
    if (all && rows != all->size()) {
      throw data_error(
          "from_arrays: {} has {} samples, but {} has {}. Check that each shape is that of one "
          "sample.",
          in_quotes(field.name), rows, in_quotes(schema[0].name), all->size());
    }
    const Dataset column = make_dataset<StridedArray>(
        SharedBytes{array.bytes().first(0), std::make_shared<Array>(array)}, field, rows,
        strides_of(extents_of(rows, field.shape), field.dtype, false), false,
        all ? "" : "arrays in memory");
    all = all ? zip(*all, column) : column;
  }
  return *all;
}

void swap_bytes(std::span<std::byte> elements, DType dtype) {
  visit_dtype(dtype, [&]<class T>(T) {
    for (auto at = elements.begin(); at != elements.end(); at += sizeof(T)) {
      std::reverse(at, at + sizeof(T));
    }
  });
}

}  // namespace stoker
