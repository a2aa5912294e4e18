#pragma once

#include <string>
#include <vector>

#include "stoker/stoker.hpp"

namespace stoker::test {

struct TransformCase {
  Field stored;
  Transform transform;

  /// For telling which case failed.
  [[nodiscard]] std::string name() const;
};

/// Every pair of dtypes, rows of awkward widths, and every kind of mean and of augmentation.
std::vector<TransformCase> transform_cases();

}  // namespace stoker::test
