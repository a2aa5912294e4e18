#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

// Which arrays of an npz or HDF5 file are features and labels, by their names. A slash counts as an
// underscore, so that "train/images" goes with "train/labels".
namespace stoker {

/// The one of `names` that holds the features for `label`, or for any label if that is empty.
std::optional<std::string> usual_data(std::span<const std::string> names, std::string_view label);

std::optional<std::string> usual_label(std::span<const std::string> names, std::string_view data);

}  // namespace stoker
