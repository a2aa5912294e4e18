#pragma once

#include <vector>

#include "stoker/transform.hpp"

namespace stoker {

/// One field of a batch.
struct Output {
  std::size_t field = 0;  ///< The stored one that it is made from.
  int view = 0;           ///< How many before it are made from the same.
  std::string name{};
  Transform transform{};
  bool is_lengths = false;  ///< Or offsets, of the sequence that the one before delivers.
};

/// At least one for each field of `schema`, in its order. Throws OptionError.
std::vector<Output> outputs_of(const Schema& schema, const std::vector<Transform>& transforms);

}  // namespace stoker
