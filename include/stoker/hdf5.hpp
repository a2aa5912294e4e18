#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "stoker/dataset.hpp"
#include "stoker/export.hpp"

namespace stoker {

struct Hdf5Options {
  std::optional<std::string> data{};
  std::optional<std::string> label{};  ///< Empty for none.
};

[[nodiscard]] STOKER_API Dataset open_hdf5(const std::filesystem::path& path,
                                           const Hdf5Options& options = {});

}  // namespace stoker
