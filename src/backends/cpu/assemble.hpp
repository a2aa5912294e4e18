#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/assemble_job.hpp"

namespace stoker {

/// One field of some neighbouring rows of a batch, wherever in host memory they are stored.
struct HostRows {
  std::span<const std::byte* const> stored;
  std::uint64_t augmentation_key = 0;
  std::int64_t first_position = 0;
  std::byte* out = nullptr;
  const std::byte* const* next_field = nullptr;  ///< The same rows of it, to prefetch.
};

/// Gathers, augments and converts `rows` in one pass.
void assemble_on_host(const Recipe& recipe, const HostRows& rows);

/// The same for a whole run.
void assemble_on_host(const AssembleJob& job);

/// The part of that done with SIMD: common types in planar layouts. Returns false, having done
/// nothing, for other recipes.
bool assemble_with_simd(const Recipe& recipe, const HostRows& rows);

/// Any recipe of kind `convert` or `picture`, element by element.
void assemble_with_scalars(const Recipe& recipe, const HostRows& rows);

}  // namespace stoker
