#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace stoker {

/// Each is mapped, and Linux allows a process about 65,000 mappings.
inline constexpr std::size_t kMostShards = 50'000;

/// Expands each {a,b} and {08..10}, the last one fastest. Throws OptionError past kMostShards.
std::vector<std::string> expand_braces(const std::string& pattern);

/// The tar files that lie in `folder` itself, sorted.
std::vector<std::string> shards_in(const std::filesystem::path& folder);

/// Whether `path` is no file, and has braces to expand.
bool is_shard_pattern(const std::filesystem::path& path);

}  // namespace stoker
