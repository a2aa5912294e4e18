#pragma once

#include <optional>
#include <vector>

#include "dataset/sequences.hpp"

namespace stoker {

/// Numbers the items of a data set whose only field is a sequence, as if they lay end to end.
class ItemIndex {
 public:
  /// Reads every length. Throws the error of the first bad row, whose items could not be counted.
  ItemIndex(const Dataset& data, const Progress& progress);

  [[nodiscard]] std::int64_t size() const { return starts_.back(); }
  [[nodiscard]] std::int64_t row_with(std::int64_t item) const;

  /// Copies `count` items from `first` on, by a `reader` of `source`. Returns the first fault.
  [[nodiscard]] std::optional<Fault> copy(const RowSource& source, Reader& reader,
                                          std::int64_t first, std::int64_t count, std::byte* to,
                                          const ReadContext& context) const;

 private:
  std::vector<std::int64_t> starts_{0};  // of each row, and then the end
};

}  // namespace stoker
