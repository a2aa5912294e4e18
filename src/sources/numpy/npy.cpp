#include "sources/numpy/npy.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/elements.hpp"
#include "core/fields.hpp"
#include "core/messages.hpp"
#include "sources/formats.hpp"

namespace stoker {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::size_t kMaxHeaderBytes = std::size_t{1} << 20;

// Such as "u1" and "f4".
std::string code_of(DType dtype) { return formatted("{}{}", name_of(dtype)[0], size_of(dtype)); }

// Reads the Python dict that describes an array.
class DictParser {
 public:
  DictParser(std::string_view text, std::string_view name) : rest_(text), name_(name) {}

  ArrayLayout parse(std::size_t offset) {
    std::optional<std::string_view> descr;
    std::optional<bool> fortran_order;
    std::optional<Shape> extents;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        if (accept("[")) refuse("has a structured dtype. Save each of its fields as an array");
        descr = string();
      } else if (key == "fortran_order") {
        fortran_order = accept("True");
        if (!*fortran_order) expect("False");
      } else if (key == "shape") {
        extents = tuple();
      } else {
        malformed("'descr', 'fortran_order' or 'shape' as a key");
      }
      accept(",");
    }
    if (!descr || !fortran_order || !extents) malformed("'descr', 'fortran_order' and 'shape'");
    const DType dtype = dtype_named(*descr);
    if (extents->empty()) {
      refuse("holds a single number, so it has no dimension to take samples along. Save an array");
    }
    return {.dtype = dtype,
            .rows = extents->front(),
            .shape = {extents->begin() + 1, extents->end()},
            .swapped = descr->starts_with('>'),
            .fortran_order = *fortran_order,
            .offset = offset};
  }

 private:
  [[noreturn]] void refuse(std::string_view reason) const {
    throw data_error("{} {}.", name_, reason);
  }

  [[noreturn]] void malformed(std::string_view expected) const {
    refuse(formatted("has a damaged npy header: expected {} at {}. Save or copy it again", expected,
                     in_quotes(rest_, 24)));
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) malformed(token);
  }

  std::string_view string() {
    accept("u");  // Python 2
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == 0 || end == std::string_view::npos) malformed("a string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  Shape tuple() {
    Shape extents;
    expect("(");
    while (!accept(")")) {
      std::int64_t extent = -1;
      const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent).ptr;
      if (extent < 0) malformed("an extent");
      rest_.remove_prefix(end - rest_.data());
      extents.push_back(extent);
      accept("L");  // Python 2
      accept(",");
    }
    return extents;
  }

  [[nodiscard]] DType dtype_named(std::string_view descr) const {
    const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
      const auto dtype = static_cast<DType>(index);
      if (dtype != DType::bf16 && code_of(dtype) == (code == "b1" ? "u1" : code)) return dtype;
    }
    const char* what = code.starts_with('O')           ? "Python objects, which are pickled"
                       : code.starts_with('c')         ? "complex numbers"
                       : code.find_first_of("SU") == 0 ? "strings"
                       : code.find_first_of("Mm") == 0 ? "dates or durations"
                                                       : "no type that a batch can hold";
    refuse(formatted(
        "has the dtype {}: {}. Save a rectangular array of integers or of floats of up to 64 bits",
        in_quotes(descr), what));
  }

  std::string_view rest_;
  std::string_view name_;
};

}  // namespace

ArrayLayout peek_npy_header(BufferedInput& input, std::string_view name) {
  const auto peek = [&](std::size_t count) {
    const std::string_view text = input.peek(count);
    if (text.size() >= count) return text;
    throw data_error("{} ends inside its npy header, so it looks truncated. Copy it again.", name);
  };
  const std::string_view start = peek(12);
  if (!start.starts_with(kNpyMagic)) {
    throw data_error("{} is not an npy array: it starts with {}.", name, in_quotes(start, 12));
  }
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) {
    throw data_error(
        "{} is of npy version {}, and 1 to 3 are known. Save it with an earlier version.", name,
        version);
  }
  const std::size_t offset = version == 1 ? 10 : 12;
  const std::size_t length =
      version == 1 ? load<std::uint16_t>(&start[8]) : load<std::uint32_t>(&start[8]);
  if (length > kMaxHeaderBytes) {
    throw data_error(
        "{} claims a header of {} bytes, and the limit is {}. It may be damaged; copy it again.",
        name, length, kMaxHeaderBytes);
  }
  return DictParser(peek(offset + length).substr(offset, length), name).parse(offset + length);
}

std::string make_npy_header(const Field& field, std::int64_t rows) {
  constexpr std::size_t kMostDigits = 20;
  std::string dict = formatted("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({},",
                               size_of(field.dtype) == 1 ? '|' : '<', code_of(field.dtype), rows);
  for (const std::int64_t extent : field.shape) dict += formatted(" {},", extent);
  dict += "), }";
  const std::size_t longest = dict.size() - std::to_string(rows).size() + kMostDigits;
  dict.resize(round_up(10 + longest + 1, 64) - 11, ' ');
  dict += '\n';
  const std::string version = {1, 0};
  const std::string length = {static_cast<char>(dict.size()), static_cast<char>(dict.size() >> 8)};
  return std::string(kNpyMagic) + version + length + dict;
}

Dataset read_npy(InputFile file) {
  if (signature_of(file.head()).format != Format::npy) refuse_format(file, "an npy file");
  const ArrayLayout layout = peek_npy_header(file.input(), file.name());
  return array_dataset(file.exactly(layout.checked_bytes(file.name()), layout.summary()), layout,
                       formatted("npy {}", file.name()));
}

Dataset open_npy(const std::filesystem::path& path) { return read_npy(InputFile(path)); }

}  // namespace stoker
