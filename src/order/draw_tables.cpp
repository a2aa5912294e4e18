#include "order/draw_tables.hpp"

#include <functional>
#include <queue>

#include "core/messages.hpp"
#include "order/alias_table.hpp"

namespace stoker {
namespace {

// The block has the parts, as many splits, and then the aliases.
constexpr std::size_t kBytesForAPart = sizeof(DrawnPart) + sizeof(Split);

// Huffman's tree, and returns its root. Over a stretch each split is off by less than two turns,
// and on the way from a part to the root the shares grow at least as Fibonacci's numbers. So a part
// is off by less than 2 (1 + 1 + 1/2 + 1/3 + 1/5 + ...) < 7 turns, however many there are.
std::int32_t build_splits(const Mixture& mixture, std::uint64_t key, Split* splits) {
  using Side = std::pair<double, std::int32_t>;
  std::priority_queue<Side, std::vector<Side>, std::greater<>> sides;
  for (std::int32_t part = 0; part < std::ssize(mixture); ++part) {
    if (mixture[part].share > 0) sides.emplace(mixture[part].share, ~part);
  }
  const auto take_least = [&] {
    const Side least = sides.top();
    sides.pop();
    return least;
  };
  for (std::int32_t split = 0; sides.size() > 1; ++split) {
    const auto [minor_share, minor] = take_least();
    const auto [major_share, major] = take_least();
    const double both = minor_share + major_share;
    const auto share = static_cast<std::uint64_t>(minor_share / both * 0x1p64);
    splits[split] = {std::max<std::uint64_t>(share, 2), draw(key, split), minor, major};
    sides.emplace(both, split);
  }
  return sides.top().second;
}

}  // namespace

std::size_t DrawTables::bytes_for(const RowSource& source, const LoaderOptions& options) {
  if (source.mixture().empty() && options.weights.empty()) return 0;
  return std::max<std::size_t>(source.mixture().size(), 1) * kBytesForAPart +
         options.weights.size() * sizeof(std::uint64_t);
}

DrawTables::DrawTables(const RowSource& source, const LoaderOptions& options)
    : bytes_(bytes_for(source, options)), has_weights_(!options.weights.empty()) {
  if (bytes_ == 0) return;
  memory_ = allocate_huge_pages(bytes_);
  if (!memory_) {
    throw DeviceError(formatted("Loader: cannot allocate {} of host memory for {}. Free some.",
                                readable_bytes(bytes_), Option("weights")));
  }
  const Mixture mixture = parts_to_draw_from(source);
  parts_ = mixture.size();
  auto* const parts = reinterpret_cast<DrawnPart*>(memory_.get());
  auto* const splits = reinterpret_cast<Split*>(parts + parts_);
  auto* const aliases = reinterpret_cast<std::uint64_t*>(splits + parts_);
  root_ = build_splits(mixture, key_for(Purpose::turns, options.seed, 0), splits);
  for (std::int64_t i = 0, first = 0; const auto& [size, share] : mixture) {
    parts[i++] = {RowOrder(options.order, size, options.block_size, 0), first, size,
                  alias_mask_for(size)};
    if (has_weights_ && share > 0) {
      build_alias_table(std::span(options.weights).subspan(first, size), aliases + first);
    }
    first += size;
  }
}

Draws DrawTables::in_copy(const std::byte* copy) const {
  if (bytes_ == 0) return {};
  const std::byte* const aliases = has_weights_ ? copy + parts_ * kBytesForAPart : nullptr;
  return {reinterpret_cast<const DrawnPart*>(copy),
          reinterpret_cast<const Split*>(copy + parts_ * sizeof(DrawnPart)),
          reinterpret_cast<const std::uint64_t*>(aliases), root_};
}

}  // namespace stoker
