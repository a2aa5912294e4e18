// The first byte chooses options. Beyond not crashing, the ways of reading must agree.
#include <array>
#include <cstring>
#include <vector>

#include "harness.hpp"
#include "sources/text/numbers.hpp"
#include "sources/text/parse/plain_cells.hpp"

namespace stoker::fuzz {
namespace {

void compare_short_cuts(std::string_view text, const Syntax& syntax, DType dtype) {
  const std::size_t size = size_of(dtype);
  std::vector<std::byte> fast(text.size() * size);
  const CellsTaken taken = parse_plain_cells(text, syntax, dtype, text.size(), fast.data());
  CellCutter cutter(text, syntax);
  for (std::size_t i = 0; i < taken.cells; ++i) {
    std::array<std::byte, 8> slow;
    require(parse_element(cutter.next().text, syntax.decimal, dtype, slow.data()));
    require(std::memcmp(slow.data(), &fast[i * size], size) == 0);
  }
}

}  // namespace

void examine(std::string_view input) {
  if (input.empty()) return;
  const auto choice = static_cast<unsigned char>(input[0]);
  input.remove_prefix(1);

  CsvOptions options{.dtype = static_cast<DType>(choice % 16 % 12)};
  if ((choice & 16) != 0) options.missing = 0;
  if ((choice & 32) != 0) options.label = LabelColumn::none();
  if ((choice & 64) != 0) (choice % 4 < 2 ? options.skip : options.categorical) = {0};
  if ((choice & 128) != 0) options.quotes = input.size() % 2 == 0;
  // The four values that repeat a dtype name an encoding.
  constexpr std::array kEncodings = {"utf-8", "latin-1", "utf-16le", "shift_jis"};
  if (choice % 16 >= 12) options.encoding = kEncodings[choice % 4];
  compare_short_cuts(input, {",; \t"[choice / 64], ".,"[choice / 32 % 2]}, options.dtype);

  const std::filesystem::path path = as_file(input);
  const Dataset indexed = open_csv(path, options);
  const std::string rows = read_some(indexed);
  options.vocabularies = indexed.vocabularies();
  const Dataset streamed = stream_csv(path, options);
  // Past its start, a stream refuses the joined rows that an index only doubts.
  const bool comparable = streamed.schema() == indexed.schema() &&
                          (options.quotes || input.size() < 64 << 10 || indexed.doubts().empty());
  require(!comparable || read_some(streamed) == rows);
}

}  // namespace stoker::fuzz
