// Vocabularies as JSON: an array of strings for each column, in one array.
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "io/input_file.hpp"
#include "io/pending_output.hpp"
#include "sources/columns/column_choice.hpp"
#include "sources/columns/vocabulary.hpp"
#include "stoker/csv.hpp"

namespace stoker {

std::vector<std::vector<std::string>> read_vocabularies(const std::filesystem::path& path) {
  using Event = nlohmann::json::parse_event_t;
  InputFile file(path);
  const auto refusal = [&](std::string_view cause) {
    return data_error(
        "{} is no file of vocabularies: {}. It must be JSON such as "
        "[[\"female\", \"male\"], [\"C\", \"Q\", \"S\"]].",
        file.name(), cause);
  };
  const std::string_view text =
      file.input().peek(file.size_on_disk() > kMaxVocabularyBytes ? 0 : kMaxVocabularyBytes + 1);
  if (std::max(text.size(), file.size_on_disk()) > kMaxVocabularyBytes) {
    throw refusal(formatted("it is over the limit of {}", readable_bytes(kMaxVocabularyBytes)));
  }
  std::vector<std::vector<std::string>> lists;
  const auto take = [&](int depth, Event event, nlohmann::json& value) {
    if (event == Event::array_end || (event == Event::array_start && depth == 0)) return true;
    if (event == Event::array_start && depth == 1) {
      if (lists.size() == kMaxColumns) {
        throw refusal(formatted("it has more than the limit of {} lists", kMaxColumns));
      }
      lists.emplace_back();
      return true;
    }
    if (depth != 2 || !(value.is_string() || value.is_number_integer())) {
      throw refusal(depth == 2 ? formatted("name {} of list {} is no string", lists.back().size(),
                                           lists.size() - 1)
                               : "it is no array of arrays");
    }
    if (lists.back().size() == kMaxVocabularyNames) {
      throw refusal(formatted("a list has more than the limit of {} names", kMaxVocabularyNames));
    }
    lists.back().push_back(value.is_string() ? value.get<std::string>() : value.dump());
    return false;
  };
  try {
    const nlohmann::json emptied = nlohmann::json::parse(text, take);
  } catch (const nlohmann::json::parse_error& error) {
    const std::string_view before = text.substr(0, error.byte);
    throw refusal(formatted("line {} is cut short, or is no JSON in UTF-8",
                            std::ranges::count(before, '\n') + 1));
  } catch (const nlohmann::json::out_of_range&) {
    throw refusal("it has a number that is too large");
  }
  return lists;
}

void write_vocabularies(const Dataset& data, const std::filesystem::path& path,
                        const WriteOptions& options) {
  const std::vector<std::vector<std::string>> lists = data.vocabularies();
  PendingOutput output(path, options.overwrite);
  if (lists.empty()) {
    throw option_error("there are no vocabularies to write to {}. Choose columns with {}.",
                       output.name(), Option("categorical"));
  }
  for (const std::vector<std::string>& names : lists) {
    if (const auto name = std::ranges::find_if_not(names, is_utf8); name != names.end()) {
      throw data_error("{} cannot hold the name {}, which is not UTF-8. Store its column as text.",
                       output.name(), in_quotes(*name));
    }
  }
  const std::string text = nlohmann::json(lists).dump(1) + '\n';
  if (text.size() > kMaxVocabularyBytes) {
    throw data_error("{} would be over the limit of {}. Choose columns with fewer names.",
                     output.name(), readable_bytes(kMaxVocabularyBytes));
  }
  const File file = File::create(output.path(), output.name());
  file.write(as_bytes(text));
  file.sync();
  output.publish();
}

}  // namespace stoker
