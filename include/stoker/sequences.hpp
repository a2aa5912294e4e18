#pragma once

#include <cstdint>
#include <optional>

/// @file
/// A sequence is a field whose first extent is kVariable. Lengths count items: what lies along it.

namespace stoker {

/// For Dataset::windows.
struct Windows {
  std::int64_t length = 0;  ///< Required. Rows in a window, or items if the rows are sequences.
  std::int64_t stride = 0;  ///< Rows or items from one window to the next; `length` if 0.
  /// With labels, a window has that of the row this many after its last. Without, if this is
  /// positive, its `label` is the window moved on so far: 1 gives next-token targets.
  std::int64_t shift = 0;
};

/// For Dataset::pack.
struct Packing {
  std::int64_t length = 0;  ///< Required. Items in a row, up to 2^24.
  double padding = 0;       ///< Fills the rest of a row. The stored dtype must hold it.
  bool split = false;       ///< Cuts a longer sequence into pieces. If not, it is a bad row.
  /// For the field `label`, such as the -100 that a loss ignores; `padding` if unset.
  std::optional<double> label_padding{};
};

/// How sequences make a batch, which gains their lengths as NAME_length (i32).
struct Padding {
  std::int64_t length = 0;    ///< Items in every row. If 0, as many as the batch's longest has.
  std::int64_t multiple = 1;  ///< The longest is rounded up to a multiple of so many items.
  double value = 0;           ///< What is padded with. `mean` and `scale` leave it alone.
  bool truncate = false;      ///< Cuts the end off what is too long. If not, that is a bad row.
  /// No padding: the rows lie end to end, along one axis. In place of lengths, NAME_offsets (i32)
  /// has where each starts, and then the total.
  bool none = false;
  /// In place of `length`: a limit in items that nothing is padded to; none if 0.
  std::int64_t max_length = 0;

  bool operator==(const Padding&) const = default;
};

}  // namespace stoker
