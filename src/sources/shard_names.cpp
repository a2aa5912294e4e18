#include "sources/shard_names.hpp"

#include <algorithm>

#include "core/messages.hpp"
#include "io/file.hpp"
#include "sources/pictures/listing.hpp"

namespace stoker {
namespace {

void require_few_shards(std::size_t count, const std::string& pattern) {
  constexpr std::size_t kLongestPattern = 4096;
  if (count <= kMostShards && pattern.size() <= kLongestPattern) return;
  throw option_error("{} is past the limits of {} shards and {} bytes. Make fewer, larger ones.",
                     in_quotes(pattern, 200), kMostShards, kLongestPattern);
}

// What stands between one pair of braces.
std::vector<std::string> choices_in(std::string_view text, const std::string& pattern) {
  std::vector<std::string> choices;
  const std::size_t dots = text.find("..");
  const std::string_view from = text.substr(0, dots);
  const std::string_view to = dots != std::string_view::npos ? text.substr(dots + 2) : "";
  const std::int64_t first = parse_label(from).value_or(-1);
  const std::int64_t last = parse_label(to).value_or(-1);
  if (first >= 0 && last >= 0) {
    const std::int64_t steps = std::abs(last - first);
    require_few_shards(steps, pattern);
    const auto is_padded = [](std::string_view end) { return end.size() > 1 && end[0] == '0'; };
    const std::size_t width =
        is_padded(from) || is_padded(to) ? std::max(from.size(), to.size()) : 1;
    for (std::int64_t i = 0; i <= steps; ++i) {
      choices.push_back(formatted("{:0{}}", first + (last > first ? i : -i), width));
    }
    return choices;
  }
  if (text.find(',') == std::string_view::npos) return {formatted("{{{}}}", text)};
  for (std::size_t start = 0; start <= text.size(); start += choices.back().size() + 1) {
    choices.emplace_back(text.substr(start, text.find(',', start) - start));
  }
  return choices;
}

}  // namespace

std::vector<std::string> expand_braces(const std::string& pattern) {
  require_few_shards(1, pattern);
  std::vector<std::string> names{""};
  for (std::string_view left = pattern; !left.empty();) {
    const std::size_t close = left.find('}', left.find('{'));
    if (close == std::string_view::npos) {
      for (std::string& name : names) name += left;
      break;
    }
    const std::size_t open = left.rfind('{', close);
    const auto choices = choices_in(left.substr(open + 1, close - open - 1), pattern);
    require_few_shards(names.size() * choices.size(), pattern);
    std::vector<std::string> longer;
    for (std::string& name : names) {
      name += left.substr(0, open);
      for (const std::string& choice : choices) longer.push_back(name + choice);
    }
    names = std::move(longer);
    left.remove_prefix(close + 1);
  }
  return names;
}

std::vector<std::string> shards_in(const std::filesystem::path& folder) {
  std::vector<std::string> shards;
  std::error_code error;
  for (std::filesystem::directory_iterator next(folder, error);
       next != std::filesystem::directory_iterator(); next.increment(error)) {
    const std::string& path = next->path().native();
    const bool is_tar =
        path.ends_with(".tar") || path.ends_with(".tgz") || path.ends_with(".tar.gz");
    if (is_tar && path[path.rfind('/') + 1] != '.') shards.push_back(path);
  }
  if (error) throw_system_error("list", quoted_path(folder), error.value());
  require_few_shards(shards.size(), folder);
  std::ranges::sort(shards);
  return shards;
}

bool is_shard_pattern(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::string& text = path.native();
  return text.find('}', text.find('{')) != std::string::npos &&
         !std::filesystem::exists(path, ignored);
}

}  // namespace stoker
