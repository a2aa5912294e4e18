#include <cmath>

#include "core/text.hpp"
#include "dataset/dataset_access.hpp"
#include "dataset/row_view.hpp"
#include "order/row_order.hpp"
#include "stoker/error.hpp"

namespace stoker {

std::pair<Dataset, Dataset> Dataset::split(double fraction, std::uint64_t seed) const {
  const std::int64_t all = size();
  const double first = std::round(fraction * static_cast<double>(all));
  if (!(first >= 1 && first < static_cast<double>(all))) {
    throw OptionError(
        formatted("split: a fraction of {} of the {} rows of {} leaves one part empty. Give one "
                  "between 0 and 1 that leaves each a row.",
                  fraction, all, title_of(*this)));
  }
  const auto shuffle = [permutation = Permutation(all, key_for(Purpose::split, seed, 0))](
                           std::span<std::int64_t> rows) { permute_all(permutation, rows); };
  const Dataset shuffled = map_rows(*this, all, shuffle, formatted("a shuffle (seed {})", seed));
  const auto boundary = static_cast<std::int64_t>(first);
  return {shuffled.slice(0, boundary), shuffled.slice(boundary, all)};
}

}  // namespace stoker
