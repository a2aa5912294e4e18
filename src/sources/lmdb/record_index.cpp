#include "sources/lmdb/record_index.hpp"

#include <algorithm>
#include <mutex>
#include <optional>

#include "core/machine.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"

namespace stoker {
namespace {

// Threads take this many leaves at a time, and meet after a round to report progress.
constexpr std::size_t kChunkLeaves = 128;
constexpr std::size_t kRoundLeaves = 128 * kChunkLeaves;
constexpr std::size_t kLeavesAhead = 16 * kChunkLeaves;

// What some neighbouring leaves hold.
struct Findings {
  std::vector<RecordIndex::Entry> entries;
  std::vector<std::uint64_t> keys;
  std::vector<LmdbRecord> databases;
  std::string notes;
  std::size_t records = 0;
};

class Scanner {
 public:
  Scanner(const Pages& pages, const LmdbOptions& options, RecordIndex& index)
      : pages_(pages), options_(options), index_(index) {}

  /// Indexes the samples of `tree`, and returns the named databases in it.
  std::vector<LmdbRecord> scan(const Tree& tree) {
    pages_.read_if_dense(tree);
    leaves_ = pages_.leaves_of(tree);
    total_ = tree.records;
    const std::size_t expected = std::min<std::size_t>(total_, leaves_.size() * 256);
    index_.entries.reserve(expected);
    index_.keys.reserve(expected);
    pages_.fetch(some_leaves(0, kLeavesAhead));
    // The user's filter is called from this thread alone, and in order.
    const bool alone = options_.key_filter || leaves_.size() <= 2 * kChunkLeaves;
    const int threads = alone ? 1 : std::min(usable_cores(), kMostCpuWorkers);

    databases_.clear();
    seen_ = 0;
    for (std::size_t first = 0; first < leaves_.size() && seen_ <= total_;) {
      // The first sample tells how to read the others.
      const std::size_t end =
          std::min(leaves_.size(), first + (index_.entries.empty() ? 1 : kRoundLeaves));
      const std::size_t before = seen_;
      read_round(first, end, threads);
      report(before, seen_);
      first = end;
    }
    if (seen_ != total_) {
      pages_.refuse_damaged(formatted("it claims {} records, but a scan finds {}", total_, seen_));
    }
    return databases_;
  }

 private:
  [[nodiscard]] std::span<const std::uint64_t> some_leaves(std::size_t first,
                                                           std::size_t most) const {
    first = std::min(first, leaves_.size());
    return std::span(leaves_).subspan(first, std::min(most, leaves_.size() - first));
  }

  // Chunks are added as soon as it is their turn, so that their memory is reused while it is warm.
  void read_round(std::size_t first, std::size_t end, int threads) {
    std::vector<std::optional<Findings>> chunks(round_up(end - first, kChunkLeaves) / kChunkLeaves);
    std::mutex mutex;
    std::size_t added = 0;
    parallel_for(chunks.size(), threads, [&](std::size_t chunk) {
      const std::size_t start = first + chunk * kChunkLeaves;
      Findings own = read_leaves(start, std::min(kChunkLeaves, end - start));
      const std::scoped_lock lock(mutex);
      for (chunks[chunk] = std::move(own); added < chunks.size() && chunks[added]; ++added) {
        const Findings found = std::move(*chunks[added]);
        index_.entries.insert(index_.entries.end(), found.entries.begin(), found.entries.end());
        index_.keys.insert(index_.keys.end(), found.keys.begin(), found.keys.end());
        index_.notes += found.notes;
        databases_.insert(databases_.end(), found.databases.begin(), found.databases.end());
        seen_ += found.records;
      }
    });
  }

  Findings read_leaves(std::size_t first, std::size_t count) {
    pages_.fetch(some_leaves(first + kLeavesAhead, count));
    Findings found;
    std::vector<LmdbRecord> records;
    for (const std::uint64_t leaf : some_leaves(first, count)) {
      if (found.records > total_) break;
      records.clear();
      pages_.read_leaf(leaf, total_, records);
      if (found.records == 0) {
        found.entries.reserve(std::min(total_, records.size() * count));
        found.keys.reserve(found.entries.capacity());
      }
      found.records += records.size();
      for (const LmdbRecord& record : records) add(record, found);
    }
    return found;
  }

  void add(const LmdbRecord& record, Findings& found) {
    using Entry = RecordIndex::Entry;
    if (record.kind == LmdbRecord::Kind::database) return found.databases.push_back(record);
    if (options_.key_filter && !options_.key_filter(record.key)) return;
    if (!options_.decoder && is_bookkeeping(record.key, record.value)) {
      found.notes += formatted("\n  left out key {}, which counts or lists the records",
                               in_quotes(record.key));
      return;
    }
    if (!index_.format.decode) choose_format(record);

    // Parsing a small record costs as much as converting it, so that is done once, while its page
    // is at hand.
    const bool beside_key = record.kind == LmdbRecord::Kind::beside_key;
    const auto& find_in_place = index_.format.find_in_place;
    if (const auto sample =
            beside_key && find_in_place ? find_in_place(record.value) : std::nullopt) {
      found.entries.push_back({sample->data, sample->label});
    } else {
      found.entries.push_back(
          {record.value.data(),
           std::ssize(record.value) + (beside_key ? Entry::kValue : Entry::kValueOnOwnPages)});
    }
    const std::uint64_t key_offset = as_bytes(record.key).data() - pages_.contents().bytes.data();
    found.keys.push_back(key_offset << 16 | record.key.size());
  }

  void choose_format(const LmdbRecord& first) {
    const std::size_t offset = first.value.data() - pages_.contents().bytes.data();
    pages_.contents().file->fetch(offset, offset + first.value.size());
    try {
      if (first.kind == LmdbRecord::Kind::on_own_pages) pages_.check_own_pages(first.value.data());
      index_.format = choose_record_format(first.value, options_);
    } catch (const DataError& error) {
      throw data_error("{}: {}", place_of_record(pages_, 0, first.key), error);
    }
  }

  void report(std::size_t before, std::size_t now) const {
    constexpr std::size_t kReportEvery = 1 << 14;
    if (!options_.progress || now > total_) return;
    const auto tell = [&](std::size_t done) {
      options_.progress(static_cast<std::int64_t>(done), static_cast<std::int64_t>(total_));
    };
    for (std::size_t done = round_up(before + 1, kReportEvery); done <= now; done += kReportEvery) {
      tell(done);
    }
    if (now == total_ && now > before && now % kReportEvery != 0) tell(now);
  }

  const Pages& pages_;
  const LmdbOptions& options_;
  RecordIndex& index_;
  std::vector<std::uint64_t> leaves_;
  std::size_t total_ = 0;
  std::size_t seen_ = 0;
  std::vector<LmdbRecord> databases_;
};

std::string names_of(const std::vector<LmdbRecord>& databases) {
  std::vector<std::string> names(databases.size());
  std::ranges::transform(databases, names.begin(), &LmdbRecord::key);
  return quoted_list(names);
}

Tree find_database(const Pages& pages, const std::string& name) {
  RecordIndex none;
  const LmdbOptions no_samples{.key_filter = [](std::string_view /*key*/) { return false; }};
  const std::vector<LmdbRecord> databases =
      Scanner(pages, no_samples, none).scan(pages.main_tree());
  const auto found = std::ranges::find(databases, name, &LmdbRecord::key);
  if (found != databases.end()) return Tree(found->value.data());
  throw option_error("{} has no sub-database {}. It has [{}]. Correct {}, or leave it unset.",
                     pages.name(), in_quotes(name), names_of(databases), Option("database"));
}

}  // namespace

RecordIndex index_records(const Pages& pages, const LmdbOptions& options) {
  RecordIndex index;
  Scanner scanner(pages, options, index);
  const std::vector<LmdbRecord> named = scanner.scan(
      options.database.empty() ? pages.main_tree() : find_database(pages, options.database));
  if (index.entries.empty() && named.size() == 1 && !options.key_filter) {
    index.notes += guess_line(Option("database"), "sub-database: {}", in_quotes(named[0].key));
    scanner.scan(Tree(named[0].value.data()));
  } else if (index.entries.empty() && !named.empty()) {
    throw data_error("{} holds the named sub-databases {}. Choose one with {}.", pages.name(),
                     names_of(named), Option("database"));
  }
  pages.contents().file->require_unchanged();
  if (!index.format.doubt.empty()) {
    index.notes += doubt_line("{}: {}", pages.name(), index.format.doubt);
  }
  if (!index.entries.empty()) return index;
  if (index.notes.find("left out") != std::string::npos) {
    throw data_error(
        "{} has a count of samples, but no samples. Check that whatever wrote it finished.",
        pages.name());
  }
  if (options.key_filter) {
    throw data_error("{} holds no records that {} accepts. Check the filter.", pages.name(),
                     Option("key_filter"));
  }
  throw data_error("{} holds no records. Check that whatever wrote it committed its work.",
                   pages.name());
}

}  // namespace stoker
