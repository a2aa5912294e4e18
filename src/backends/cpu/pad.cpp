#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "backends/cpu/assemble.hpp"
#include "backends/cpu/widen.hpp"
#include "core/convert.hpp"
#include "core/row_refs.hpp"

namespace stoker {
namespace {

// Delivers the items of sequences, by whichever loop suits the recipe.
class ItemWriter {
 public:
  explicit ItemWriter(const Recipe& sequence)
      : item_(sequence), widener_(item_.widens ? find_widener(item_.in, item_.out) : nullptr) {
    item_.kind = Recipe::Kind::convert;
    item_.in_bytes = static_cast<std::uint32_t>(item_.in_elements * size_of(item_.in));
    item_.out_bytes = static_cast<std::uint32_t>(item_.out_elements * size_of(item_.out));
  }

  [[nodiscard]] std::size_t in_bytes() const { return item_.in_bytes; }
  [[nodiscard]] std::size_t out_bytes() const { return item_.out_bytes; }

  void write(const std::byte* in, std::size_t count, std::byte* out) const {
    if (count == 0) return;
    if (item_.exact) {
      std::memcpy(out, in, count * item_.in_bytes);
    } else if (widener_ != nullptr) {
      widener_(in, in, out, count * item_.in_elements);
    } else if (item_.sharing.value() == item_.in_elements) {
      convert_alike(in, count * item_.in_elements, out);
    } else {
      convert_each(in, count, out);
    }
  }

 private:
  // All elements have one mean and scale, so they can be taken for rows of any length.
  void convert_alike(const std::byte* in, std::size_t elements, std::byte* out) const {
    constexpr std::size_t kMostInARow = 1 << 16;
    Recipe row = item_;
    for (; elements > 0; elements -= row.in_elements, in += row.in_bytes, out += row.out_bytes) {
      row.in_elements = row.out_elements =
          static_cast<std::uint32_t>(std::min(elements, kMostInARow));
      row.in_bytes = static_cast<std::uint32_t>(row.in_elements * size_of(row.in));
      row.out_bytes = static_cast<std::uint32_t>(row.out_elements * size_of(row.out));
      row.sharing = Divisor(row.in_elements);
      assemble_on_host(row, {.stored = {&in, 1}, .out = out});
    }
  }

  void convert_each(const std::byte* in, std::size_t count, std::byte* out) const {
    std::array<const std::byte*, kMaxRowsPerRead> items;
    for (std::size_t done = 0; done < count; done += items.size()) {
      const auto some = std::span(items).first(std::min(items.size(), count - done));
      for (const std::byte*& item : some) item = std::exchange(in, in + item_.in_bytes);
      assemble_on_host(item_, {.stored = some, .out = out + done * item_.out_bytes});
    }
  }

  Recipe item_;
  Widener widener_;
};

// Past this much of a row, the hardware has caught on.
void prefetch_values(const std::byte* values, std::size_t bytes) {
  bytes = std::min<std::size_t>(bytes, 4096);
  for (std::size_t at = 0; at < bytes; at += kCacheLine) __builtin_prefetch(values + at);
}

}  // namespace

void pad_on_host(const FieldJob& sequences, const FieldJob& lengths, const Run& run,
                 std::int32_t step, std::int64_t first, std::span<const std::byte* const> stored) {
  constexpr std::size_t kRowsAhead = 2;
  const Padder& padder = *sequences.recipe.padder;
  const BatchShape shape = sequences.shapes != nullptr
                               ? sequences.shapes->batches[step]
                               : BatchShape{sequences.output_of(step, 0), padder.width};
  if (shape.out == nullptr) return;
  const ItemWriter writer(sequences.recipe);
  // Side by side, the lookups of their pages overlap.
  for (const std::byte* ref : stored) __builtin_prefetch(load<SequenceRef>(ref).values);
  for (std::size_t i = 0; i < stored.size(); ++i) {
    if (i + kRowsAhead < stored.size()) {
      const auto [values, length] = load<SequenceRef>(stored[i + kRowsAhead]);
      prefetch_values(values, length * writer.in_bytes());
    }
    const auto [values, whole] = load<SequenceRef>(stored[i]);
    const std::int32_t length = padder.kept_of(whole);
    const std::int64_t index = first + static_cast<std::int64_t>(i);
    if (padder.end_to_end) {
      const std::int32_t start = sequences.shapes->starts[run.item_of(step, index)];
      writer.write(values, length, shape.out + start * writer.out_bytes());
      store(lengths.output_of(step, index), std::array{start, start + length});
      continue;
    }
    std::byte* const out = shape.out + index * shape.width * writer.out_bytes();
    writer.write(values, length, out);
    fill_elements({out + length * writer.out_bytes(), out + shape.width * writer.out_bytes()},
                  padder.bits, size_of(sequences.recipe.out));
    store(lengths.output_of(step, index), length);
  }
}

}  // namespace stoker
