#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "core/huge_pages.hpp"

namespace stoker {

/// The memory of a cache for values of any sizes, which stay where they are put.
class KeptBytes {
 public:
  /// `what` they are, and the `remedy` for too many, are for the error. Both must outlive it.
  KeptBytes(std::string_view what, std::string_view remedy) : what_(what), remedy_(remedy) {}

  /// Aligned for any element. Throws DeviceError if memory is short.
  [[nodiscard]] std::byte* take(std::size_t bytes);

 private:
  std::string_view what_;
  std::string_view remedy_;
  std::vector<HugePages> blocks_;
  std::span<std::byte> spare_;
  std::size_t taken_ = 0;
  std::size_t count_ = 0;
};

}  // namespace stoker
