#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/assemble_job.hpp"
#include "core/cache_prefetch.hpp"

namespace stoker {

/// One field of some neighbouring rows of a batch, wherever in host memory they are stored.
struct HostRows {
  std::span<const std::byte* const> stored;
  std::uint64_t augmentation_key = 0;
  std::int64_t first_position = 0;
  std::byte* out = nullptr;
  const std::byte* const* next_field = nullptr;  ///< The same rows of it, to prefetch.
  Scratch* scratch = nullptr;                    ///< If the recipe resizes.
};

/// Gathers, augments and converts `rows` in one pass.
void assemble_on_host(const Recipe& recipe, const HostRows& rows);

inline bool only_widens(const Recipe& recipe) {
  return recipe.kind == Recipe::Kind::convert && recipe.widens && recipe.resize == nullptr;
}

/// The same for a field and `rows.next_field`, which both only widen. They take turns, row by row:
/// next-token labels are in the cache by then, and are written while further rows are fetched.
void widen_both_on_host(const Recipe& recipe, const HostRows& rows, const Recipe& next,
                        std::byte* next_out);

/// The same for a whole run.
void assemble_on_host(const AssembleJob& job);

/// Pads the rows of batch `step` from `first` on, and writes their `lengths` or offsets. `stored`
/// has where the SequenceRef of each lies.
void pad_on_host(const FieldJob& sequences, const FieldJob& lengths, const Run& run,
                 std::int32_t step, std::int64_t first, std::span<const std::byte* const> stored);

/// The part of `assemble_on_host` done with SIMD: the common types and layouts. Returns false,
/// having done nothing, for other recipes.
bool assemble_with_simd(const Recipe& recipe, const HostRows& rows);

/// Its part for pictures that keep their type or have interleaved channels.
bool assemble_in_bands(const Recipe& recipe, const HostRows& rows);

/// Any recipe of kind `convert` or `picture`, element by element.
void assemble_with_scalars(const Recipe& recipe, const HostRows& rows);

/// Calls `attempt(window, stored, coming, out)` for each picture, and does those that it declines.
template <class Attempt>
void for_each_picture(const Recipe& recipe, const HostRows& rows, Attempt& attempt) {
  const RowPrefetcher prefetcher(rows.stored, recipe.in_bytes, rows.next_field);
  for (std::size_t i = 0; i < rows.stored.size(); ++i) {
    const std::int64_t position = rows.first_position + static_cast<std::int64_t>(i);
    const Window window = recipe.picture.window_at(rows.augmentation_key, position);
    std::byte* out = rows.out + i * recipe.out_bytes;
    if (attempt(window, rows.stored[i], prefetcher.coming(i), out)) continue;
    assemble_with_scalars(recipe,
                          {rows.stored.subspan(i, 1), rows.augmentation_key, position, out});
  }
}

}  // namespace stoker
