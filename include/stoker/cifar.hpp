#pragma once

#include <filesystem>
#include <optional>

#include "stoker/dataset.hpp"
#include "stoker/export.hpp"

namespace stoker {

/// For open_cifar.
struct CifarOptions {
  /// 10 for CIFAR-10; for CIFAR-100, 100 for its fine labels or 20 for its coarse ones. If unset,
  /// 10 or 100, whichever the file's size and labels fit.
  std::optional<int> classes{};
};

/// One file of the binary version of CIFAR-10 or CIFAR-100: `data` is u8 `{3, 32, 32}`. Join
/// several with `concat`. The file must not change while the Dataset lives. Errors: DataError and
/// OptionError.
[[nodiscard]] STOKER_API Dataset open_cifar(const std::filesystem::path& path,
                                            const CifarOptions& options = {});

}  // namespace stoker
