#pragma once

#include <cstddef>
#include <cstdint>

#include "loader/requirements.hpp"
#include "loader/slot_layout.hpp"

namespace stoker {

/// Every decision about a loader's memory and threads.
struct MemoryPlan {
  Steps steps;
  SlotLayout slot;
  int slot_count = 0;
  int threads = 0;
  bool caller_helps = false;  ///< Rather than sleep in next(), it fills parts beside the workers.
  FileSurvey files;
  bool slow_start = false;  ///< Rows may take any time, so runs start short and grow while quick.
  std::int64_t rows = 0;    ///< Of the data set, or kUnknownSize.
  std::int64_t resident_rows = 0;
  bool shares_rows = false;          ///< They are Requirements::shared_rows.
  std::size_t draw_table_bytes = 0;  ///< On the device.
  std::size_t bad_row_bytes = 0;     ///< The same, for Residency::bad_rows.
  std::size_t fixed_bytes = 0;       ///< On the device, outside the ring.
  std::size_t limit = 0;             ///< On all device bytes. The ring grows only within it.

  [[nodiscard]] int fillers() const { return threads + (caller_helps || threads == 0 ? 1 : 0); }
  [[nodiscard]] bool all_resident() const { return resident_rows == rows; }
};

/// Throws OptionError if the caller's limit is too small, and DeviceError if the device is.
MemoryPlan plan_memory(const Requirements& needs);

}  // namespace stoker
