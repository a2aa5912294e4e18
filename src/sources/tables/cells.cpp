#include "sources/tables/cells.hpp"

#include <charconv>
#include <cmath>

#include "core/convert.hpp"
#include "core/fields.hpp"

namespace stoker::tables {
namespace {

// Far more than any memory holds, and small enough that no product overflows.
constexpr std::int64_t kMaxCells = std::int64_t{1} << 56;

void require_sound(bool condition, std::string_view cause) {
  if (!condition) throw Malformed{cause};
}

Span all_cells(const ArrowArray* array) { return {0, array != nullptr ? array->length : 0}; }

}  // namespace

std::string Number::as_text() const {
  std::string text;
  append_element(text, bytes.data(), dtype);
  return text;
}

Cells::Cells(const ColumnType& type, const ArrowArray* array, Span span)
    : type_(&type), array_(array), count_(span.count) {
  require_sound(array != nullptr, "an array is missing");
  require_sound(array->offset >= 0 && array->offset < kMaxCells && array->length >= 0 &&
                    array->length < kMaxCells && span.first <= array->length - span.count,
                "an array is too short");
  offset_ = array->offset + span.first;
  if (type.kind == Kind::null || type.kind == Kind::other) return;
  if (array->null_count != 0) validity_ = buffer(0);
  if (type.kind <= Kind::dictionary || type.kind == Kind::list) {
    values_ = buffer(1);
    require_sound(values_ != nullptr || count_ == 0, "a buffer is missing");
  }
  bind_children();
}

void Cells::bind_children() {
  const std::vector<ColumnType>& types = type_->children;
  if (type_->kind == Kind::dictionary) {
    children_.emplace_back(types[0], array_->dictionary, all_cells(array_->dictionary));
    return;
  }
  require_sound(
      array_->n_children == std::ssize(types) && (types.empty() || array_->children != nullptr),
      "an array has the wrong number of children");
  for (std::size_t i = 0; i < types.size(); ++i) {
    const ArrowArray* const child = array_->children[i];
    children_.emplace_back(types[i], child,
                           type_->is_list() ? all_cells(child) : Span{offset_, count_});
  }
  require_sound(
      type_->kind != Kind::fixed_list || offset_ + count_ <= children_[0].count_ / type_->width,
      "the values of a list are too few");
}

const std::byte* Cells::buffer(std::int64_t index) const {
  require_sound(index < array_->n_buffers && array_->buffers != nullptr, "a buffer is missing");
  return static_cast<const std::byte*>(array_->buffers[index]);
}

std::int64_t Cells::integer_at(std::int64_t place) const {
  return visit_dtype(type_->dtype, [&]<class T>(T) -> std::int64_t {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<std::int64_t>(load<T>(values_ + place * sizeof(T)));
    } else {
      return -1;
    }
  });
}

std::int64_t Cells::index_at(std::int64_t i) const {
  const std::int64_t index = integer_at(offset_ + i);
  require_sound(index >= 0 && index < children_[0].count_, "an index lies outside its dictionary");
  return index;
}

Span Cells::between_offsets(Span span, std::int64_t limit) const {
  const std::int64_t begin = integer_at(offset_ + span.first);
  const std::int64_t end = integer_at(offset_ + span.first + span.count);
  require_sound(begin >= 0 && begin <= end && end <= limit, "offsets are out of order");
  return {begin, end - begin};
}

Number Cells::decimal_at(std::int64_t i) const {
  __extension__ using Wide = __int128;
  const std::byte* const at = values_ + (offset_ + i) * type_->width;
  const Wide units = type_->width == 4   ? load<std::int32_t>(at)
                     : type_->width == 8 ? load<std::int64_t>(at)
                                         : load<Wide>(at);
  if (type_->scale == 0 && units == static_cast<std::int64_t>(units)) {
    return Number::of(DType::i64, static_cast<std::int64_t>(units));
  }
  // A quotient of two exact doubles is rounded as the decimal's text would be.
  double power = 1;
  for (int digit = 0; digit < std::abs(type_->scale); ++digit) power *= 10;
  const auto value = static_cast<double>(units);
  return Number::of(DType::f64, type_->scale > 0 ? value / power : value * power);
}

Number Cells::number(std::int64_t i) const {
  if (constant_ != nullptr) {
    std::int64_t value = 0;
    std::from_chars(constant_->data(), constant_->data() + constant_->size(), value);
    return Number::of(DType::i64, value);
  }
  if (type_->kind == Kind::dictionary) return children_[0].number(index_at(i));
  if (type_->kind == Kind::decimal) return decimal_at(i);
  if (type_->kind == Kind::boolean) return Number::of(DType::u8, bit_at(values_, i));
  return visit_dtype(type_->dtype,
                     [&]<class T>(T) { return Number::of(type_->dtype, load<T>(packed(i))); });
}

// A view is a length and 12 bytes: the text, or else its start, a buffer and an offset. The last
// buffer holds the sizes of the others.
std::string_view Cells::view_at(std::int64_t i) const {
  const std::byte* const view = values_ + (offset_ + i) * 16;
  const std::int64_t size = load<std::uint32_t>(view);
  if (size <= 12) return {reinterpret_cast<const char*>(view + 4), static_cast<std::size_t>(size)};
  const std::int64_t index = load<std::uint32_t>(view + 8);
  const std::int64_t begin = load<std::uint32_t>(view + 12);
  require_sound(index + 3 < array_->n_buffers, "a buffer is missing");
  const std::byte* const sizes = buffer(array_->n_buffers - 1);
  const std::byte* const letters = buffer(2 + index);
  require_sound(sizes != nullptr && letters != nullptr &&
                    begin + size <= load<std::int64_t>(sizes + 8 * index),
                "text lies outside its buffer");
  return {reinterpret_cast<const char*>(letters + begin), static_cast<std::size_t>(size)};
}

std::string_view Cells::text(std::int64_t i) const {
  if (constant_ != nullptr) return *constant_;
  if (type_->kind == Kind::dictionary) return children_[0].text(index_at(i));
  if (type_->has_views) return view_at(i);
  const Span span = between_offsets({i, 1}, integer_at(array_->offset + array_->length));
  if (span.count == 0) return "";
  const std::byte* const letters = buffer(2);
  require_sound(letters != nullptr, "a buffer is missing");
  return {reinterpret_cast<const char*>(letters + span.first),
          static_cast<std::size_t>(span.count)};
}

Span Cells::elements(std::int64_t i) const {
  if (type_->kind == Kind::fixed_list) return {(offset_ + i) * type_->width, type_->width};
  return between_offsets({i, 1}, children_[0].count_);
}

std::optional<std::string_view> Cells::name(std::int64_t i, std::string& room) const {
  if (is_null(i)) return std::nullopt;
  if (type_->is_text()) return text(i);
  const Number value = number(i);
  if (type_->plain().kind == Kind::boolean) return value.as_double() != 0 ? "true" : "false";
  room.clear();
  if (!is_integer(value.dtype)) {
    // pandas turns whole numbers into floats where some are missing.
    const double real = value.as_double();
    if (std::isnan(real)) return std::nullopt;
    if (real == std::trunc(real) && std::abs(real) < 0x1p63) {
      return room = std::to_string(static_cast<std::int64_t>(real));
    }
  }
  append_element(room, value.bytes.data(), value.dtype);
  return room;
}

std::size_t Cells::bytes(Span span) const {
  if (span.count == 0 || type_->kind == Kind::null) return 0;
  if (type_->kind == Kind::fixed_list) {
    return children_[0].bytes({elements(span.first).first, span.count * type_->width});
  }
  std::size_t total = span.count * size_of(type_->dtype);
  if (type_->kind == Kind::list) {
    total += children_[0].bytes(between_offsets(span, children_[0].count_));
  } else if (type_->kind == Kind::text) {
    for (std::int64_t i = span.first; i < span.first + span.count; ++i) {
      total += is_null(i) ? 0 : text(i).size();
    }
  } else if (type_->kind != Kind::dictionary) {
    for (const Cells& member : children_) total += member.bytes(span);
  }
  return total;
}

}  // namespace stoker::tables
