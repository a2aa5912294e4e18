#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace parallel {

/// All that a job needs in order to go on, on any number of ranks.
struct Checkpoint {
  int iteration = 0;
  std::string loader_state;
  std::vector<float> weights;
  std::vector<float> velocity;
};

/// Replaces `path` in one step, so that a kill at any moment leaves a whole checkpoint.
void save(const Checkpoint& checkpoint, const std::filesystem::path& path);

/// Nothing if there is no such file. Throws if it is damaged, or not of so many `parameters`.
std::optional<Checkpoint> load(const std::filesystem::path& path, std::size_t parameters);

}  // namespace parallel
