#pragma once

#include <array>

#include "stoker/schema.hpp"

namespace stoker {

/// An element type of IDX, and the third byte of a file that holds it.
struct IdxType {
  char code;
  DType dtype;
};

inline constexpr std::array<IdxType, 6> kIdxTypes = {{{0x08, DType::u8},
                                                      {0x09, DType::i8},
                                                      {0x0b, DType::i16},
                                                      {0x0c, DType::i32},
                                                      {0x0d, DType::f32},
                                                      {0x0e, DType::f64}}};

}  // namespace stoker
