#include "harness.hpp"

void stoker::fuzz::examine(std::string_view input) {
  const auto lists = read_vocabularies(as_file(input));
  const Dataset data =
      open_csv(as_file("a,b,y\nx,1,0\n"), {.categorical = {"a", "b"}, .vocabularies = lists});
  require(lists.empty() || data.vocabularies() == lists);
  read_some(data);
}
