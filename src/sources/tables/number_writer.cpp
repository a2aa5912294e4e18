#include "sources/tables/number_writer.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "core/convert.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"

namespace stoker::tables {
namespace {

template <class From, class To>
constexpr bool kHasShortCut = std::is_arithmetic_v<From>&& std::is_arithmetic_v<To> &&
                              (std::is_integral_v<From> || std::is_floating_point_v<To>);

// Whether a cast is all that there is to it.
template <class To, class From>
bool is_plain(From value) {
  if constexpr (std::is_integral_v<To>) {
    return std::in_range<To>(value);
  } else if constexpr (std::is_floating_point_v<From>) {
    return std::abs(static_cast<To>(value)) <= std::numeric_limits<To>::max();
  } else if constexpr (std::numeric_limits<From>::digits > std::numeric_limits<To>::digits) {
    constexpr From kExact = From{1} << std::numeric_limits<To>::digits;
    return std::cmp_less_equal(value, kExact) &&
           std::cmp_greater_equal(value, -static_cast<std::int64_t>(kExact));
  } else {
    return true;
  }
}

// As for text: a narrower float is asked for in order to round.
bool is_rounded(const Number& number, const std::byte* written, DType dtype) {
  if (!is_integer(number.dtype) || (dtype != DType::f32 && dtype != DType::f64)) return false;
  const auto exact = visit_dtype(
      number.dtype, [&]<class T>(T) { return widen<long double>(load<T>(number.bytes.data())); });
  return load_as_double(written, dtype) != exact;
}

}  // namespace

std::int64_t elements_in(CellShape shape) {
  return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

NumberWriter::NumberWriter(DType dtype, std::optional<double> missing, bool notes_missing)
    : dtype_(dtype),
      size_(size_of(dtype)),
      has_missing_(missing.has_value()),
      notes_missing_(notes_missing),
      missing_bits_(missing ? element_bits(*missing, dtype) : std::nullopt) {}

bool NumberWriter::would_copy(const Cells& cells) const {
  return cells.type().kind == Kind::number && cells.type().dtype == dtype_ &&
         !cells.may_have_nulls() && (is_integer(dtype_) || !has_missing_);
}

void NumberWriter::write_missing(std::int64_t count, std::byte* out, const Whereabouts& where,
                                 std::int64_t i) const {
  fill_elements({out, count * size_}, missing_bits_.value_or(0), size_);
  if (!missing_bits_) return where.report(i, Flaw::missing);
  if (!notes_missing_) return;
  // A later column may have an earlier row.
  std::optional<OddCell>& first = where.findings.missing_label;
  if (OddCell cell = where.odd(i, Flaw::missing); !first || cell.row < first->row) {
    first = std::move(cell);
  }
}

void NumberWriter::write(const Number& number, std::byte* out, const Whereabouts& where,
                         std::int64_t i) const {
  if ((has_missing_ || is_integer(dtype_)) && std::isnan(number.as_double())) {
    write_missing(1, out, where, i);
  } else if (convert_elements(number.bytes.data(), number.dtype, out, dtype_, 1,
                              Fidelity::rounded) == 0) {
    where.report(i, Flaw::unfit, number.as_text());
  } else if (!where.findings.rounded && is_rounded(number, out, dtype_)) {
    where.findings.rounded = where.odd(i, Flaw::unfit, number.as_text());
  }
}

// Casts all, and comes back to the few cells that need more.
template <class From, class To>
void NumberWriter::write_packed(const Cells& cells, Span span, std::byte* out, std::size_t stride,
                                const Whereabouts& where) const {
  const std::byte* const in = cells.packed(span.first);
  const auto value_at = [in](std::int64_t i) { return load<From>(in + i * sizeof(From)); };
  unsigned unusual = 0;
  for (std::int64_t i = 0; i < span.count; ++i) unusual |= is_plain<To>(value_at(i)) ? 0 : 1;
  for (std::int64_t i = 0; i < span.count; ++i) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number
    store(out + i * stride, static_cast<To>(value_at(i)));
  }
  if (unusual == 0 && !cells.may_have_nulls()) return;
  for (std::int64_t i = 0; i < span.count; ++i) {
    if (cells.is_null(span.first + i)) {
      write_missing(1, out + i * stride, where, i);
    } else if (!is_plain<To>(value_at(i))) {
      write(Number::of(cells.type().dtype, value_at(i)), out + i * stride, where, i);
    }
  }
}

void NumberWriter::write_scalars(const Cells& cells, Span span, std::byte* out, std::size_t stride,
                                 const Whereabouts& where) const {
  if (span.count == 0) return;
  const auto short_cut = [&]<class From>(From) {
    return visit_dtype(dtype_, [&]<class To>(To) {
      if constexpr (kHasShortCut<From, To>) write_packed<From, To>(cells, span, out, stride, where);
      return kHasShortCut<From, To>;
    });
  };
  if (cells.packed(span.first) != nullptr && visit_dtype(cells.type().dtype, short_cut)) return;
  for (std::int64_t i = 0; i < span.count; ++i, out += stride) {
    if (cells.is_null(span.first + i)) {
      write_missing(1, out, where, i);
    } else {
      write(cells.number(span.first + i), out, where, i);
    }
  }
}

void NumberWriter::write_flat(const Cells& cells, Span span, CellShape shape, std::byte* out,
                              const Whereabouts& where) const {
  const ColumnType& type = cells.type();
  if (shape.empty() && type.is_numeric()) return write_scalars(cells, span, out, size_, where);
  const std::int64_t width = elements_in(shape);
  for (std::int64_t i = span.first; i < span.first + span.count; ++i, out += width * size_) {
    if (cells.is_null(i)) {
      write_missing(width, out, where);
    } else if (type.kind == Kind::spark_vector && cells.child(2).is_null(i)) {
      write_flat(cells.child(3), {i, 1}, shape, out, where);
    } else if (type.kind == Kind::spark_vector) {
      write_sparse(cells, i, width, out, where);
    } else if (const Span items = type.is_list() ? cells.elements(i) : Span{i, 1};
               type.is_list() && !shape.empty() && items.count == shape[0]) {
      write_flat(cells.child(0), items, shape.subspan(1), out, where);
    } else {
      where.report(0, Flaw::other_length, std::to_string(items.count));
    }
  }
}

void NumberWriter::write_sparse(const Cells& cells, std::int64_t i, std::int64_t width,
                                std::byte* out, const Whereabouts& where) const {
  const Cells& indices = cells.child(2);
  const Cells& values = cells.child(3);
  if (cells.child(1).is_null(i) || values.is_null(i)) return write_missing(width, out, where);
  if (const Number size = cells.child(1).number(i);
      size.as_double() != static_cast<double>(width)) {
    return where.report(0, Flaw::other_length, size.as_text());
  }
  std::memset(out, 0, width * size_);
  const Span places = indices.elements(i);
  const Span filled = values.elements(i);
  if (places.count != filled.count) return where.report(0, Flaw::stray_index);
  for (std::int64_t k = 0; k < places.count; ++k) {
    const Cells& all = indices.child(0);
    const double place =
        all.is_null(places.first + k) ? -1 : all.number(places.first + k).as_double();
    if (!(place >= 0 && place < static_cast<double>(width))) {
      return where.report(0, Flaw::stray_index);
    }
    write_scalars(values.child(0), {filled.first + k, 1},
                  out + static_cast<std::size_t>(place) * size_, size_, where);
  }
}

}  // namespace stoker::tables
