#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "stoker/dataset.hpp"

namespace stoker {

/// Turns rows of a view into rows of the data beneath it, in place. Called from several threads.
using RowMap = std::function<void(std::span<std::int64_t>)>;

/// A view of `size` rows of the indexed `data`. `name` goes before the description of `data`.
Dataset map_rows(const Dataset& data, std::int64_t size, RowMap map, const std::string& name);

}  // namespace stoker
