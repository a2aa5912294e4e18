#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace stoker {

struct TarMember {
  /// Only a text: it is never used as a path.
  std::string_view name;
  /// False for a link, a device or a file with holes, which have no bytes in one piece.
  bool is_plain;
  std::span<const std::byte> bytes;
};

/// Calls `use` with all but the folders. Throws a DataError that names `name` if it is damaged.
void for_each_tar_member(std::span<const std::byte> tar, const std::string& name,
                         const std::function<void(const TarMember&)>& use);

}  // namespace stoker
