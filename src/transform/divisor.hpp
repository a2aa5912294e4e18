#pragma once

#include <bit>
#include <cstdint>

#include "core/host_device.hpp"

namespace stoker {

/// Divides numbers below 2^31 by multiplying. A GPU has no instruction for integer division.
class Divisor {
 public:
  Divisor() : Divisor(1) {}

  explicit Divisor(std::uint32_t value)
      : value_(value),
        shift_(31 + static_cast<std::uint32_t>(std::bit_width(value - 1))),
        multiplier_(static_cast<std::uint32_t>((std::uint64_t{1} << shift_) / value + 1)) {}

  [[nodiscard]] STOKER_HOST_DEVICE std::uint32_t value() const { return value_; }

  [[nodiscard]] STOKER_HOST_DEVICE std::uint32_t divide(std::uint32_t number) const {
    return static_cast<std::uint32_t>(std::uint64_t{number} * multiplier_ >> shift_);
  }

 private:
  std::uint32_t value_;
  std::uint32_t shift_;
  std::uint32_t multiplier_;
};

}  // namespace stoker
