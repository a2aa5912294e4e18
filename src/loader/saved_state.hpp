#pragma once

#include <string>
#include <string_view>

#include "core/row_source.hpp"
#include "stoker/loader.hpp"

namespace stoker {

/// Writes and reads saved states; docs/reference/order.md gives the format.
class StateFormat {
 public:
  StateFormat(const Dataset& data, const LoaderOptions& options);

  [[nodiscard]] std::string write(Position position) const;

  /// Throws DataError if `state` is damaged, or if its positions would mean other samples here.
  [[nodiscard]] Position read(std::string_view state) const;

 private:
  [[nodiscard]] const std::string& selection() const;
  [[nodiscard]] const std::string& vocabularies() const;

  SourcePtr source_;
  mutable std::string selection_;     // once it has been needed
  mutable std::string vocabularies_;  // likewise
  std::string rows_;
  std::string schema_;
  std::string seed_;
  std::string order_;
  std::string mixture_;
  std::string weights_;
  std::string epoch_size_;
  std::string grouping_;
};

}  // namespace stoker
