#pragma once

#include <cstdint>
#include <optional>

// A sequence is a field whose first extent is kVariable. Lengths count items: what lies along it.
namespace stoker {

/// For Dataset::windows.
struct Windows {
  std::int64_t length = 0;  ///< Required. Rows in a window, or items if the rows are sequences.
  std::int64_t stride = 0;  ///< From one window to the next; `length` if 0.
  /// With labels, a window has that of the row this far after its last. Without, if this is
  /// positive, its `label` is the window moved on so far: 1 gives next-token targets.
  std::int64_t shift = 0;
};

/// For Dataset::pack.
struct Packing {
  std::int64_t length = 0;  ///< Required. Items in a row, up to 2^24.
  double padding = 0;       ///< Fills the rest of a row. The stored dtype must hold it.
  bool split = false;       ///< Cuts a longer sequence into pieces. If not, it is a bad row.
  std::optional<double> label_padding{};  ///< For the field `label`, as a loss ignores -100.
};

/// How sequences make a batch, which gains their lengths as NAME_length (i32).
struct Padding {
  std::int64_t length = 0;    ///< Of every row. If 0, that of the batch's longest.
  std::int64_t multiple = 1;  ///< The longest is rounded up to a multiple of this.
  double value = 0;           ///< As delivered: `mean` and `scale` leave it alone.
  bool truncate = false;      ///< Cuts the end off what is too long. If not, that is a bad row.
  /// No padding: the rows lie end to end, along one axis. In place of lengths, NAME_offsets (i32)
  /// has where each starts, and then the total.
  bool none = false;
  std::int64_t max_length = 0;  ///< In place of `length`: a limit that nothing is padded to.

  bool operator==(const Padding&) const = default;
};

}  // namespace stoker
