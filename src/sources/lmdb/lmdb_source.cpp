#include "core/text.hpp"
#include "io/mapping.hpp"
#include "sources/lmdb/database.hpp"
#include "sources/lmdb/record_format.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

class LmdbSource final : public LocatingSource {
 public:
  LmdbSource(const std::filesystem::path& path, const LmdbOptions& options) : database_(path) {
    database_.scan(options, [&](std::string_view key, Value value, std::size_t at_most) {
      if (!format_) at_record(0, key, [&] { format_ = choose_record_format(value, options); });
      if (records_.empty() && note_place(value, at_most)) return;
      if (records_.empty()) records_.reserve(at_most - places_.size());
      records_.push_back({key, value});
    });
    check_schema(schema());
    // Shows at once whether the first record really is what it seems.
    if (!options.decoder) {
      const std::int64_t first = 0;
      read({&first, 1}, RowBuffer(schema(), 1).columns());
    }
  }

  const Schema& schema() const override { return format_->schema; }
  std::int64_t size() const override { return std::ssize(places_) + std::ssize(records_); }
  void advise(Access access) const override { advise_pages(database_.map(), access); }
  bool is_cheap() const override { return format_->cheap && is_in_memory(database_.map()); }

  std::string describe() const override {
    return formatted("LMDB {}\n  records: {}{}", database_.name(), format_->name,
                     database_.guesses());
  }

  void locate(std::span<const std::int64_t> rows, Columns scratch,
              Addresses addresses) const override {
    const ColumnSet columns(scratch, rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::int64_t row = rows[i];
      if (row < std::ssize(places_)) {
        addresses.of(0)[i] = places_[row].data;
        addresses.of(1)[i] = reinterpret_cast<const std::byte*>(&places_[row].label);
        continue;
      }
      if (i + 1 < rows.size() && rows[i + 1] >= std::ssize(places_)) {
        __builtin_prefetch(record_of(rows[i + 1]).value.data());
      }
      const Record& record = record_of(row);
      at_record(row, record.key, [&] {
        format_->decode(record.key, record.value, {columns, addresses, i});
      });
    }
  }

 private:
  struct Record {
    std::string_view key;
    Value value;
  };

  [[nodiscard]] const Record& record_of(std::int64_t row) const {
    return records_[row - places_.size()];
  }

  // Parsing a small record costs as much as converting it, so that is done once, while the scan has
  // its page at hand. A larger one lies on pages of its own, which the scan need not read.
  [[nodiscard]] bool note_place(Value value, std::size_t at_most) {
    constexpr std::size_t kMostBesideItsKey = 2000;
    if (value.size() > kMostBesideItsKey) return false;
    const std::optional<SampleInPlace> place = format_->find_in_place(value);
    if (!place) return false;
    if (places_.empty()) places_.reserve(at_most);
    places_.push_back(*place);
    return true;
  }

  template <class Work>
  void at_record(std::int64_t row, std::string_view key, const Work& work) const {
    try {
      work();
    } catch (const DataError& error) {
      throw DataError(
          formatted("{}, key {} (sample {}): {}", database_.name(), in_quotes(key), row, error));
    }
  }

  Database database_;
  std::unique_ptr<RecordFormat> format_;
  std::vector<SampleInPlace> places_;  // of the first records, up to one that has none
  std::vector<Record> records_;        // the others
};

}  // namespace

Dataset open_lmdb(const std::filesystem::path& path, const LmdbOptions& options) {
  if (options.schema.empty() == static_cast<bool>(options.decoder)) {
    throw OptionError(formatted("open_lmdb: {} and {} go together. Set both or neither.",
                                Option("decoder"), Option("schema")));
  }
  return std::make_shared<LmdbSource>(path, options);
}

}  // namespace stoker
