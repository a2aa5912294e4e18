#pragma once

#include <string>
#include <vector>

#include "stoker/source.hpp"

namespace stoker {

/// A source whose elements may have names, as those from a table with a header do.
class ColumnNaming {
 public:
  virtual ~ColumnNaming() = default;

  /// One for each element of each field, or none.
  [[nodiscard]] virtual std::vector<std::string> column_names() const = 0;
};

inline std::vector<std::string> column_names_of(const SourceInfo& source) {
  const auto* naming = dynamic_cast<const ColumnNaming*>(&source);
  return naming != nullptr ? naming->column_names() : std::vector<std::string>();
}

}  // namespace stoker
