#pragma once

#include <span>

#include "core/huge_pages.hpp"
#include "core/row_source.hpp"
#include "order/draws.hpp"

namespace stoker {

/// Owns what Draws points to, in one block of host memory that can be copied to a device.
class DrawTables {
 public:
  /// 0 if there are neither weights nor a mixture.
  static std::size_t bytes_for(const RowSource& source, const LoaderOptions& options);

  /// The options must have been checked. Throws DeviceError if memory runs out.
  DrawTables(const RowSource& source, const LoaderOptions& options);

  [[nodiscard]] std::span<const std::byte> bytes() const { return {memory_.get(), bytes_}; }
  [[nodiscard]] Draws on_host() const { return in_copy(memory_.get()); }
  [[nodiscard]] Draws in_copy(const std::byte* copy) const;

 private:
  std::size_t bytes_;
  std::size_t parts_ = 0;
  bool has_weights_;
  std::int32_t root_ = ~0;
  HugePages memory_;
};

}  // namespace stoker
