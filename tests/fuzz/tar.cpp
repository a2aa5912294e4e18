// A shard, or after a "{" a pattern of shards. No name is opened.
#include "harness.hpp"
#include "sources/shard_names.hpp"

void stoker::fuzz::examine(std::string_view input) {
  if (input.starts_with('{')) {
    return require(!expand_braces(std::string(input.substr(0, 60))).empty());
  }
  const Dataset data = open_tar(as_file(input));
  require(!data.origin(data.size() - 1).empty());
  read_some(data);
}
