// A file of bare values, whose dtype and shape the caller gives.
#include <algorithm>

#include "core/elements.hpp"
#include "core/fields.hpp"
#include "core/messages.hpp"
#include "io/input_file.hpp"
#include "sources/formats.hpp"
#include "sources/strided_array.hpp"
#include "stoker/tokens.hpp"

namespace stoker {
namespace {

// Values can start as gzip does by chance, but then do not unpack.
InputFile open_bare(const std::filesystem::path& path) {
  try {
    return InputFile(path);
  } catch (const DataError&) {
    if (std::error_code error; path.extension() == ".gz" || !is_regular_file(path, error)) throw;
    return InputFile(path, InputFile::Gzip::ignore);
  }
}

// A header would pass for values.
void require_bare(InputFile& file) {
  const Signature found = signature_of(file.head());
  if (found.format == Format::tokens || found.format == Format::npy) {
    throw data_error("{} is no bare array: it is {}. Open it without {}.", file.name(), found.what,
                     Option("open_raw"));
  }
}

// Tokens of 32 bits that are read as 16 have a small upper half after each.
std::string doubt_about_width(std::span<const std::byte> bytes, const Field& field,
                              std::string_view name) {
  constexpr std::size_t kFewest = 64;
  constexpr std::size_t kMost = 4096;
  constexpr std::uint32_t kLargeVocabulary = 1 << 19;
  const std::size_t words = std::min(bytes.size() / 4, kMost);
  const bool is_narrow = field.dtype == DType::u16 || field.dtype == DType::i16;
  if (!is_narrow || !field.shape.empty() || bytes.size() % 4 != 0 || words < kFewest) return {};
  std::uint32_t largest_half = 0;
  for (std::size_t i = 0; i < words; ++i) {
    const auto word = load<std::uint32_t>(&bytes[4 * i]);
    if (word >= kLargeVocabulary) return {};
    largest_half = std::max(largest_half, word & 0xffff);
  }
  if (largest_half < kFewest) return {};
  return doubt_line(
      "{}: every other value of the first {} is under 8, as if they had 32 bits. If so, give {} "
      "u32.",
      name, 2 * words, Option("open_raw"));
}

}  // namespace

Dataset open_raw(const std::filesystem::path& path, Field field, std::int64_t offset) {
  check_schema({field});
  if (is_sequence(field) || offset < 0) {
    throw option_error(
        "open_raw: the field is {} and the offset {}. Give a fixed shape, and an offset from 0.",
        field, offset);
  }
  InputFile file = open_bare(path);
  if (offset == 0) require_bare(file);
  const SharedBytes contents = file.whole();
  const std::size_t bytes =
      contents.bytes.size() - std::min<std::size_t>(offset, contents.bytes.size());
  if (bytes == 0 || bytes % size_of(field) != 0) {
    throw data_error(
        "{} has {} bytes from offset {} on, which do not make whole samples of {}. Check the dtype "
        "and the shape, and that the file is not truncated.",
        file.name(), bytes, offset, field);
  }
  const ArrayLayout layout{.dtype = field.dtype,
                           .rows = static_cast<std::int64_t>(bytes / size_of(field)),
                           .shape = field.shape,
                           .offset = static_cast<std::size_t>(offset)};
  const std::string doubt = doubt_about_width(contents.bytes.subspan(offset), field, file.name());
  return array_dataset(contents, layout, formatted("raw array {}{}", file.name(), doubt))
      .rename("data", std::move(field.name));
}

}  // namespace stoker
