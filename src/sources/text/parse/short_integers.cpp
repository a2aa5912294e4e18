#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/elements.hpp"
#include "sources/text/parse/plain_cells.hpp"

// Highway compiles this file once for each instruction set.
#define HWY_TARGET_INCLUDE "sources/text/parse/short_integers.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#ifndef STOKER_SHORT_INTEGERS_TABLE
#define STOKER_SHORT_INTEGERS_TABLE
namespace stoker {

// For each mask of eight 16-bit lanes, the bytes that bring the chosen lanes to the front. Highway
// has this as Compress, but under GCC its version 1.0 copies its table on every call.
alignas(16) constexpr auto kCompressions = [] {
  std::array<std::array<std::uint8_t, 16>, 256> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    for (std::uint8_t from = 0, to = 0; from < 16; ++from) {
      if ((mask >> from / 2 & 1) != 0) table[mask][to++] = from;
    }
  }
  return table;
}();

}  // namespace stoker
#endif

// Every byte is treated as if it ended a cell, and then the results at the delimiters are kept. So
// nothing branches on the length of a cell.
HWY_BEFORE_NAMESPACE();
namespace stoker::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

CellsTaken take_short_integers(std::string_view /*text*/, char /*delimiter*/, DType /*dtype*/,
                               std::size_t /*most*/, std::byte* /*out*/) {
  return {};
}

#else

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kChunk = 2048;
constexpr std::size_t kMargin = 64;  // the widest vector used

struct Chunk {
  alignas(kMargin) std::array<std::uint8_t, kMargin + kChunk + kMargin> text;
  /// For each byte, the number before it: its last two digits, and its hundreds in the high byte.
  alignas(kMargin) std::array<std::uint16_t, kChunk + kMargin> numbers;
  alignas(kMargin) std::array<std::uint16_t, kChunk / 2 + kMargin> cells;
  std::array<std::uint8_t, (kChunk + kMargin) / 8> delimiter_bits;
};

// Returns how many bytes hold nothing but short cells.
std::size_t classify(std::string_view text, char delimiter, Chunk& chunk) {
  std::uint8_t* const bytes = chunk.text.data() + kMargin;
  std::memset(bytes - kMargin, delimiter, kMargin);
  std::memcpy(bytes, text.data(), text.size());
  std::memset(bytes + text.size(), '0', kMargin);

  const hn::CappedTag<std::uint8_t, kMargin> tag;
  const auto zero_digit = hn::Set(tag, '0');
  const auto ten = hn::Set(tag, 10);
  const auto separator = hn::Set(tag, static_cast<std::uint8_t>(delimiter));
  std::size_t at = 0;
  for (; at < text.size(); at += hn::Lanes(tag)) {
    const auto here = hn::Load(tag, bytes + at);
    const auto ends = hn::Eq(here, separator);
    const auto ones = hn::LoadU(tag, bytes + at - 1);
    const auto tens = hn::LoadU(tag, bytes + at - 2);
    const auto hundreds = hn::LoadU(tag, bytes + at - 3);
    const auto under_10 = hn::Eq(tens, separator);
    const auto under_100 = hn::Or(under_10, hn::Eq(hundreds, separator));
    const auto under_1000 = hn::Or(under_100, hn::Eq(hn::LoadU(tag, bytes + at - 4), separator));
    const auto ends_well = hn::And(ends, hn::AndNot(hn::Eq(ones, separator), under_1000));
    if (!hn::AllTrue(tag, hn::Or(ends_well, hn::Lt(hn::Sub(here, zero_digit), ten)))) break;

    const auto once = hn::IfThenZeroElse(under_10, hn::Sub(tens, zero_digit));
    const auto twice = hn::Add(once, once);
    const auto five_times = hn::Add(hn::Add(twice, twice), once);
    hn::StoreInterleaved2(hn::Add(hn::Add(five_times, five_times), hn::Sub(ones, zero_digit)),
                          hn::IfThenZeroElse(under_100, hn::Sub(hundreds, zero_digit)), tag,
                          reinterpret_cast<std::uint8_t*>(&chunk.numbers[at]));
    hn::StoreMaskBits(tag, ends, &chunk.delimiter_bits[at / 8]);
  }
  return std::min(at, text.size());
}

CellsTaken keep_cells(std::size_t bytes, std::size_t most, Chunk& chunk) {
  const hn::FixedTag<std::uint8_t, 16> tag;
  std::size_t cells = 0;
  std::size_t group = 0;
  for (; 8 * group < bytes; ++group) {
    const unsigned mask = chunk.delimiter_bits[group];
    const std::size_t count = hwy::PopCount(mask);
    if (cells + count > most) break;
    const auto numbers = hn::Load(tag, reinterpret_cast<std::uint8_t*>(&chunk.numbers[8 * group]));
    hn::StoreU(hn::TableLookupBytes(numbers, hn::Load(tag, kCompressions[mask].data())), tag,
               reinterpret_cast<std::uint8_t*>(&chunk.cells[cells]));
    cells += count;
  }
  if (cells == 0) return {};
  while (chunk.delimiter_bits[group - 1] == 0) --group;
  return {cells, 8 * (group - 1) + std::bit_width(unsigned{chunk.delimiter_bits[group - 1]})};
}

// A plain loop, which the compiler turns into this target's vectors.
template <class T>
bool write_cells(const std::uint16_t* HWY_RESTRICT cells, std::size_t count,
                 std::byte* HWY_RESTRICT out) {
  std::uint16_t bits_used = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto value = static_cast<std::uint16_t>((cells[i] & 0xff) + 100 * (cells[i] >> 8));
    bits_used |= value;
    store(out + i * sizeof(T), static_cast<T>(value));
  }
  return !std::is_same_v<T, std::uint8_t> || bits_used <= 0xff;
}

template <class T>
CellsTaken take_as(std::string_view text, char delimiter, std::size_t most, std::byte* out) {
  Chunk chunk;
  CellsTaken all;
  while (true) {
    const std::size_t good = classify(text.substr(all.bytes, kChunk), delimiter, chunk);
    const CellsTaken part = keep_cells(good, most - all.cells, chunk);
    if (!write_cells<T>(chunk.cells.data(), part.cells, out + all.cells * sizeof(T))) return all;
    all = {all.cells + part.cells, all.bytes + part.bytes};
    if (part.bytes + 4 < kChunk) return all;
  }
}

CellsTaken take_short_integers(std::string_view text, char delimiter, DType dtype, std::size_t most,
                               std::byte* out) {
  if (dtype == DType::f32) return take_as<float>(text, delimiter, most, out);
  if (dtype == DType::f64) return take_as<double>(text, delimiter, most, out);
  if (dtype == DType::u8) return take_as<std::uint8_t>(text, delimiter, most, out);
  return {};
}

#endif

}  // namespace
}  // namespace stoker::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker {

HWY_EXPORT(take_short_integers);

CellsTaken parse_short_integers(std::string_view text, char delimiter, DType dtype,
                                std::size_t most, std::byte* out) {
  return HWY_DYNAMIC_DISPATCH(take_short_integers)(text, delimiter, dtype, most, out);
}

}  // namespace stoker
#endif
