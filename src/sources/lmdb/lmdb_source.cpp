#include "core/text.hpp"
#include "io/mapping.hpp"
#include "sources/lmdb/database.hpp"
#include "sources/lmdb/record_format.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

class LmdbSource final : public LocatingSource {
 public:
  LmdbSource(const std::filesystem::path& path, const LmdbOptions& options)
      : database_(path, options) {
    at_record(0, [&] { format_ = choose_record_format(database_.values()[0], options); });
    check_schema(schema());
    // Shows at once whether the first record really is what it seems.
    if (!options.decoder) {
      const std::int64_t first = 0;
      read({&first, 1}, RowBuffer(schema(), 1).columns());
    }
  }

  const Schema& schema() const override { return format_->schema; }
  std::int64_t size() const override { return std::ssize(database_.values()); }
  bool is_cheap() const override { return format_->cheap && is_in_memory(database_.map()); }

  std::string describe() const override {
    return str("LMDB ", database_.name(), "\n  records: ", format_->name, database_.guesses());
  }

  void locate(std::span<const std::int64_t> rows, Columns scratch,
              Addresses addresses) const override {
    // A record's header and label are at its two ends. Asking for all of them first lets the
    // misses overlap.
    const Value* const values = database_.values().data();
    for (const std::int64_t row : rows) __builtin_prefetch(values + row);
    for (const std::int64_t row : rows) {
      __builtin_prefetch(values[row].data());
      __builtin_prefetch(values[row].data() + values[row].size() - 1);
    }
    const ColumnSet columns(scratch, rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      at_record(rows[i], [&] {
        format_->decode(database_.keys()[rows[i]], values[rows[i]], {columns, addresses, i});
      });
    }
  }

 private:
  template <class Work>
  void at_record(std::int64_t row, const Work& work) const {
    try {
      work();
    } catch (const DataError& error) {
      throw DataError(str(database_.name(), ", key ", in_quotes(database_.keys()[row]), " (sample ",
                          row, "): ", error.what()));
    }
  }

  Database database_;
  std::unique_ptr<RecordFormat> format_;
};

}  // namespace

Dataset open_lmdb(const std::filesystem::path& path, const LmdbOptions& options) {
  if (options.schema.empty() == static_cast<bool>(options.decoder)) {
    throw OptionError("open_lmdb: `decoder` and `schema` go together. Set both or neither.");
  }
  return std::make_shared<LmdbSource>(path, options);
}

}  // namespace stoker
