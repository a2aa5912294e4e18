#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace stoker {

/// Host memory is put in pages of this size as far as it fills them.
inline constexpr std::size_t kHugePage = std::size_t{2} << 20;

using HugePages = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

/// Memory for rows that are read at random, which would miss the TLB on each in small pages. Null
/// if there is none to be had.
HugePages allocate_huge_pages(std::size_t bytes);

}  // namespace stoker
