#include <array>

#include "backends/cpu/assemble.hpp"

namespace stoker {
namespace {

constexpr std::uint32_t kBlock = 128;

// Where up to kBlock consecutive output elements come from.
using Origins = std::span<const Origin>;

template <class Bits>
void move_block(const std::byte* in, Origins origins, std::byte* out) {
  for (const Origin origin : origins) {
    store(out, origin.inside ? load<Bits>(in + origin.index * sizeof(Bits)) : Bits{});
    out += sizeof(Bits);
  }
}

// Going through a block of reals takes a loop for each type rather than for each pair of types.
template <class Real>
void convert_block(const Recipe& recipe, const std::byte* in, Origins origins, std::byte* out) {
  const auto* means = static_cast<const Real*>(recipe.means);
  const auto* scales = static_cast<const Real*>(recipe.scales);
  std::array<Real, kBlock> values;
  visit_dtype(recipe.in, [&]<class In>(In) {
    for (std::size_t i = 0; i < origins.size(); ++i) {
      const auto [index, inside] = origins[i];
      const std::uint32_t entry = recipe.sharing.divide(index);
      const Real value = inside ? widen<Real>(load<In>(in + index * sizeof(In))) : 0;
      values[i] = normalize(value, means[entry], scales[entry]);
    }
  });
  visit_dtype(recipe.out, [&]<class Out>(Out) {
    for (std::size_t i = 0; i < origins.size(); ++i) {
      store(out + i * sizeof(Out), narrow<Out>(values[i]));
    }
  });
}

void assemble_block(const Recipe& recipe, const std::byte* in, Origins origins, std::byte* out) {
  if (recipe.exact) {
    return visit_dtype(recipe.in, [&]<class T>(T) { move_block<T>(in, origins, out); });
  }
  (recipe.in_double ? convert_block<double> : convert_block<float>)(recipe, in, origins, out);
}

}  // namespace

void assemble_with_scalars(const Recipe& recipe, const HostRows& rows) {
  const bool moves = recipe.kind == Recipe::Kind::picture;
  const RowPrefetcher prefetcher(rows.stored, recipe.in_bytes, rows.next_field);
  for (std::size_t row = 0; row < rows.stored.size(); ++row) {
    prefetcher.before(row);
    const Window window = recipe.picture.window_at(
        rows.augmentation_key, rows.first_position + static_cast<std::int64_t>(row));
    std::array<Origin, kBlock> origins;
    for (std::uint32_t first = 0; first < recipe.out_elements; first += kBlock) {
      const std::uint32_t count = std::min(kBlock, recipe.out_elements - first);
      for (std::uint32_t i = 0; i < count; ++i) {
        origins[i] = moves ? recipe.picture.origin_of(window, first + i) : Origin{first + i, true};
      }
      assemble_block(recipe, rows.stored[row], {origins.data(), count},
                     rows.out + row * recipe.out_bytes + first * size_of(recipe.out));
    }
  }
}

}  // namespace stoker
