#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

// Which of a file's sets are features and labels, by their names. A slash counts as an underscore,
// so that "train/images" goes with "train/labels".
namespace stoker::hdf5 {

/// The one of `names` that holds the features for `label`, or for any label if that is empty.
std::optional<std::string> usual_data(std::span<const std::string> names, std::string_view label);

std::optional<std::string> usual_label(std::span<const std::string> names, std::string_view data);

}  // namespace stoker::hdf5
