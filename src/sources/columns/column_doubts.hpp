#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/messages.hpp"

// Doubts that text and tables share, as lines for the description. `place` is the file and the
// column.
namespace stoker {

/// Of categories whose spellings are compared. More are identifiers, which differ in case by
/// chance.
inline constexpr std::size_t kMostSpellings = 1000;

/// Two spellings of one name. `option` is what lists them.
std::string doubt_spellings(const std::string& place, const std::vector<std::string>& names,
                            Option option);

/// A column that has names, but none of its vocabulary's.
std::string doubt_foreign_vocabulary(std::string_view place, std::string_view example);

/// Whether a label that `missing` stands in for is a doubt. NaN passes for no label, and with no
/// data, the value can be meant for nothing else.
bool doubts_missing_labels(std::optional<double> missing, bool has_data);

/// A label of `dtype` that `missing` stood in for. Here `place` has the line or row too. If there
/// are names of `classes`, a negative number is taken to be meant, and a class's own makes a bad
/// row.
std::string doubt_missing_label(std::string_view place, double missing, DType dtype,
                                std::size_t classes);

/// With ordinary spaces for no-break ones.
std::string with_plain_spaces(std::string name);

}  // namespace stoker
