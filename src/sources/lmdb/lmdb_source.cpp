#include "core/gather.hpp"
#include "core/messages.hpp"
#include "dataset/internals.hpp"
#include "io/mapping.hpp"
#include "sources/lmdb/database.hpp"
#include "sources/lmdb/record_format.hpp"

namespace stoker {
namespace {

class LmdbSource final : public RandomAccessSource {
 public:
  LmdbSource(const std::filesystem::path& path, const LmdbOptions& options)
      : RandomAccessSource({}, 0), database_(path) {
    database_.scan(options, [&](std::string_view key, Value value, std::size_t at_most) {
      if (!options.decoder && is_bookkeeping(key, value)) {
        notes_ +=
            formatted("\n  left out key {}, which counts or lists the records", in_quotes(key));
        return;
      }
      if (!format_) at_record(0, key, [&] { format_ = choose_record_format(value, options); });
      if (records_.empty() && note_place(value, at_most)) return;
      if (records_.empty()) records_.reserve(at_most - places_.size());
      records_.push_back({key, value});
    });
    if (!format_) {
      throw data_error(
          "{} has a count of samples, but no samples. Check that whatever wrote it finished.",
          database_.name());
    }
    if (!format_->doubt.empty()) notes_ += doubt_line("{}: {}", database_.name(), format_->doubt);
    schema_ = format_->schema;
    size_ = std::ssize(places_) + std::ssize(records_);
    check_schema(schema_);
    // Shows at once whether the first record really is what it seems.
    if (!options.decoder) read_packed(*open(Access::usual), 0, 1, RowBuffer(schema_, 1).columns());
  }

  void advise(Access access) const override { advise_pages(database_.map(), access); }

  Storage storage() const override {
    return {static_cast<double>(database_.map().size()),
            format_->find_in_place && is_in_memory(database_.map())};
  }

  std::string origin(std::int64_t row) const override {
    return row < std::ssize(places_) ? RowSource::origin(row) : origin_of(row, record_of(row).key);
  }

  void prefetch(RowNumbers rows) const override {
    for (const std::int64_t row : rows) {
      prefetch_pages(row < std::ssize(places_) ? Value(places_[row].data, size_of(schema_[0]))
                                               : record_of(row).value);
    }
  }

  std::string describe() const override {
    return formatted("LMDB {}\n  records: {}{}{}", database_.name(), format_->name,
                     database_.guesses(), notes_);
  }

  void read(RowNumbers rows, RowRefs out) const override {
    const std::byte** const data = out[0].bytes;
    const std::byte** const labels = out[out.fields() - 1].bytes;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::int64_t row = rows[i];
      if (row < std::ssize(places_)) {
        data[i] = places_[row].data;
        labels[i] = reinterpret_cast<const std::byte*>(&places_[row].label);
        continue;
      }
      if (i + 1 < rows.size() && rows[i + 1] >= std::ssize(places_)) {
        __builtin_prefetch(record_of(rows[i + 1]).value.data());
      }
      const Record& record = record_of(row);
      out.attempt(i, [&] {
        at_record(row, record.key,
                  [&] { format_->decode(record.key, record.value, out.from_row(i)); });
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
    if (value.size() > kMostBesideItsKey || !format_->find_in_place) return false;
    const std::optional<SampleInPlace> place = format_->find_in_place(value);
    if (!place) return false;
    if (places_.empty()) places_.reserve(at_most);
    places_.push_back(*place);
    return true;
  }

  [[nodiscard]] std::string origin_of(std::int64_t row, std::string_view key) const {
    return formatted("{}, key {} (sample {})", database_.name(), in_quotes(key), row);
  }

  template <class Work>
  void at_record(std::int64_t row, std::string_view key, const Work& work) const {
    try {
      work();
    } catch (const DataError& error) {
      throw data_error("{}: {}", origin_of(row, key), error);
    }
  }

  Database database_;
  std::optional<RecordFormat> format_;
  std::string notes_;                  // lines for the description
  std::vector<SampleInPlace> places_;  // of the first records, up to one that has none
  std::vector<Record> records_;        // the others
};

}  // namespace

Dataset open_lmdb(const std::filesystem::path& path, const LmdbOptions& options) {
  if (options.schema.empty() == static_cast<bool>(options.decoder)) {
    throw option_error("open_lmdb: {} and {} go together. Set both or neither.", Option("decoder"),
                       Option("schema"));
  }
  return make_dataset<LmdbSource>(path, options);
}

}  // namespace stoker
