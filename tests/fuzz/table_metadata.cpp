#include "harness.hpp"
#include "sources/tables/metadata.hpp"

void stoker::fuzz::examine(std::string_view input) {
  std::vector<tables::TableColumn> columns = {{"image", {tables::Kind::picture}},
                                              {"label", {tables::Kind::number}}};
  for (const char* key : {"pandas", "huggingface"}) {
    tables::apply_metadata(key, input, columns, "file");
  }
  tables::parts_in_state(input, "file");
}
