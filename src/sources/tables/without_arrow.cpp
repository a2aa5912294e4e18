#include "core/messages.hpp"
#include "sources/tables/table_files.hpp"

namespace stoker::tables {
namespace {

[[noreturn]] void refuse_without_arrow(const Part& part, std::string_view what) {
  throw data_error(
      "{} is {}, and Stoker was built without Apache Arrow. Install libparquet from conda-forge, "
      "or libparquet-dev from Apache, and build again with Parquet_ROOT set to its prefix. Or save "
      "the table as CSV.",
      part.name, what);
}

}  // namespace

void examine_parquet(Part& part) { refuse_without_arrow(part, "a Parquet file"); }
void examine_ipc(Part& part) { refuse_without_arrow(part, "an Arrow file"); }

}  // namespace stoker::tables
