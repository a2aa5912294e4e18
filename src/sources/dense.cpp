#include "sources/dense.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/locating_source.hpp"
#include "core/text.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

static_assert(std::endian::native == std::endian::little, "formats are read as little-endian");

template <std::size_t kBytes>
void swap_each(std::span<std::byte> elements) {
  for (auto at = elements.begin(); at != elements.end(); at += kBytes) {
    std::reverse(at, at + kBytes);
  }
}

class DenseSource final : public LocatingSource {
 public:
  DenseSource(SharedBytes array, DenseLayout layout, std::string description)
      : array_(std::move(array)),
        layout_(std::move(layout)),
        schema_{{"data", layout_.dtype, layout_.shape}},
        description_(std::move(description)) {
    if (layout_.stride == 0) layout_.stride = size_of(schema_[0]);
    if (size_of(layout_.dtype) == 1) layout_.swapped = false;
    if (elements_of(schema_[0]) == 1) layout_.fortran_order = false;
  }

  const Schema& schema() const override { return schema_; }
  std::string describe() const override { return description_; }
  std::int64_t size() const override { return layout_.rows; }
  void advise(Access access) const override { advise_pages(array_.bytes, access); }
  bool is_cheap() const override { return !layout_.fortran_order && is_in_memory(array_.bytes); }

  void locate(std::span<const std::int64_t> rows, Columns scratch,
              Addresses addresses) const override {
    const ColumnSet out(scratch, rows.size());
    if (layout_.fortran_order) {
      transpose(rows, out);
    } else {
      addresses.point_at(0, rows, array_.bytes.data(), layout_.stride);
      if (!layout_.swapped) return;
      gather_rows(addresses.of(0), rows.size(), out.row_bytes(0), out.at(0, 0));
    }
    if (layout_.swapped) swap_bytes(scratch[0], size_of(layout_.dtype));
    addresses.point_into(out, rows.size());
  }

 private:
  // Walks the stored planes in order, counting out each one's place in a C-order sample.
  void transpose(std::span<const std::int64_t> rows, const ColumnSet& out) const {
    const Shape& shape = layout_.shape;
    const std::size_t size = size_of(layout_.dtype);
    std::array<std::int64_t, kMaxDimensions> index{};
    const std::byte* const end = array_.bytes.data() + array_.bytes.size();
    for (const std::byte* plane = array_.bytes.data(); plane < end; plane += layout_.rows * size) {
      std::int64_t place = 0;
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        place = place * shape[axis] + index[axis];
      }
      for (std::size_t i = 0; i < rows.size(); ++i) {
        std::memcpy(out.at(0, i) + place * size, plane + rows[i] * size, size);
      }
      for (std::size_t axis = 0; axis < shape.size() && ++index[axis] == shape[axis]; ++axis) {
        index[axis] = 0;
      }
    }
  }

  SharedBytes array_;
  DenseLayout layout_;
  Schema schema_;
  std::string description_;
};

}  // namespace

std::string DenseLayout::summary() const {
  Shape extents = shape;
  extents.insert(extents.begin(), rows);
  return formatted("{} {}", extents, dtype);
}

std::size_t DenseLayout::checked_bytes(std::string_view name) const {
  if (const auto objection = objection_to(dtype, shape)) {
    throw DataError(formatted(
        "{}: {}. Check that samples lie along the first axis, and that the header is not damaged.",
        name, *objection));
  }
  if (rows < 1) {
    throw DataError(formatted("{} holds no samples. Check that whatever wrote it finished.", name));
  }
  const std::size_t row_bytes = size_of(Field{"", dtype, shape});
  if (static_cast<std::size_t>(rows) > (std::size_t{1} << 60) / row_bytes) {
    throw DataError(
        formatted("{} claims to hold {}, which no file can. Its header is damaged; copy it again.",
                  name, summary()));
  }
  return rows * row_bytes;
}

Dataset dense_dataset(SharedBytes array, DenseLayout layout, std::string description) {
  return std::make_shared<DenseSource>(std::move(array), std::move(layout), std::move(description));
}

void swap_bytes(std::span<std::byte> elements, std::size_t element_bytes) {
  if (element_bytes == 2) swap_each<2>(elements);
  if (element_bytes == 4) swap_each<4>(elements);
  if (element_bytes == 8) swap_each<8>(elements);
}

}  // namespace stoker
