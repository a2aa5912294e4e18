#include "loader/access.hpp"

namespace stoker {

// If the data fits the cache, whatever the kernel reads ahead is of use later, in any order.
Access choose_access(const LoaderOptions& options, double stored_bytes, std::size_t row_bytes,
                     std::size_t cache_bytes) {
  constexpr std::size_t kWorthReadingAround = std::size_t{16} << 10;
  if (stored_bytes <= static_cast<double>(cache_bytes)) return Access::usual;
  if (options.order == Order::sequential) return Access::in_order;
  const std::size_t together = options.order == Order::blocks ? options.block_size : 1;
  return together <= kWorthReadingAround / row_bytes ? Access::scattered : Access::usual;
}

}  // namespace stoker
