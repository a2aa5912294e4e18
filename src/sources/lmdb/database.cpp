#include "sources/lmdb/database.hpp"

#include <bit>
#include <fstream>
#include <limits>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "io/input_file.hpp"
#include "sources/formats.hpp"

namespace stoker {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t kLmdbMagic = 0xbeefc0de;
constexpr std::string_view kReload =
    "Run mdb_dump on a machine like the one that wrote it, and mdb_load here.";

fs::path data_file_of(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return path;
  if (fs::exists(path / "data.mdb", ignored)) return path / "data.mdb";
  const bool leveldb = fs::exists(path / "CURRENT", ignored);
  throw data_error("{} is a folder with no data.mdb, so it is not an LMDB. {}", quoted_path(path),
                   leveldb ? "It seems to be a LevelDB; convert it to LMDB."
                           : "Name a file in it, or the folder that holds data.mdb.");
}

// LMDB answers most of these with "not an LMDB file", and a bad page size with a crash.
void check_header(const fs::path& path, const std::string& name) {
  InputFile file(path);
  const std::string_view head = file.head();
  if (signature_of(head).format != Format::lmdb) refuse_format(file, "an LMDB database");
  if (!file.is_plain()) {
    throw data_error("{} is gzipped or a pipe, and LMDB needs a plain file. Unpack it.", name);
  }
  const auto word = [&](std::size_t at) {
    return at + 4 <= head.size() ? load<std::uint32_t>(&head[at]) : 0;
  };
  if (word(12) == kLmdbMagic) {
    throw data_error("{} was written by a 32-bit LMDB, which this one cannot read. {}", name,
                     kReload);
  }
  if (word(16) == __builtin_bswap32(kLmdbMagic)) {
    throw data_error("{} was written on a big-endian machine. {}", name, kReload);
  }
  if (word(16) != kLmdbMagic && MDB_VERSION_MAJOR == 0) {
    throw data_error(
        "{} was written by LMDB 1.0, whose format this LMDB 0.9 cannot read. Copy it with 1.0's "
        "mdb_dump and 0.9's mdb_load.",
        name);
  }
  if (word(16) != kLmdbMagic) return;
  const std::size_t page = word(40);
  if (file.size_on_disk() < std::max<std::size_t>(2 * page, 1024)) {
    throw data_error("{} has only {} bytes, so it looks truncated. Copy it again.", name,
                     file.size_on_disk());
  }
  const SharedBytes contents = file.whole();
  if (!std::has_single_bit(page) || page < 512 || page > 65536 ||
      load<std::uint32_t>(&contents.bytes[page + 40]) != page) {
    throw data_error("{} is damaged: its header gives no valid page size. Copy it again.", name);
  }
}

// LMDB does not tell where it has mapped the file.
const std::byte* start_of_mapping(const void* inside) {
  const auto address = reinterpret_cast<std::uintptr_t>(inside);
  std::ifstream maps("/proc/self/maps");
  maps.imbue(std::locale::classic());
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  for (char dash = 0; maps >> std::hex >> begin >> dash >> end;
       maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    if (address >= begin && address < end) {
      return static_cast<const std::byte*>(inside) - (address - begin);
    }
  }
  return nullptr;
}

std::span<const std::byte> bytes_of(const MDB_val& value) {
  return {static_cast<const std::byte*>(value.mv_data), value.mv_size};
}

// A database that was written in order has its pages in order, and records of one size lie at the
// same places in each. So this is what the scan will read two pages on: a page's header and its
// end, and a record's header with the start of its value. A wrong guess costs nothing.
void prefetch_like(const MDB_val& key, std::size_t page_bytes) {
  const auto* record = static_cast<const std::byte*>(key.mv_data) + 2 * page_bytes;
  const std::byte* page = record - (reinterpret_cast<std::uintptr_t>(record) & (page_bytes - 1));
  __builtin_prefetch(page);
  __builtin_prefetch(page + page_bytes - 1);
  __builtin_prefetch(record - 8);
  __builtin_prefetch(record + key.mv_size + 16);
}

}  // namespace

void check_lmdb(int status, std::string_view verb, std::string_view name) {
  if (status > 0) throw_system_error(verb, name, status);
  if (status < 0) {
    throw data_error("cannot {} {}: {}. The database may be damaged; copy or convert it again.",
                     verb, name, mdb_strerror(status));
  }
}

Environment make_environment(std::string_view name) {
  MDB_env* environment = nullptr;
  check_lmdb(mdb_env_create(&environment), "open", name);
  return {environment, mdb_env_close};
}

Database::Database(const fs::path& path)
    : name_(quoted_path(path)), environment_(make_environment(name_)) {
  const fs::path file = data_file_of(path);
  check_header(file, name_);
  open_environment(file);
}

void Database::scan(const LmdbOptions& options, const Visitor& visit) {
  const std::vector<std::string> named = walk(options.database, options, visit);
  if (!visited_ && named.size() == 1 && !options.key_filter) {
    guesses_ = guess_line(Option("database"), "sub-database: {}", in_quotes(named[0]));
    walk(named[0], options, visit);
  } else if (!visited_ && !named.empty()) {
    throw data_error("{} holds the named sub-databases {}. Choose one with {}.", name_,
                     quoted_list(named), Option("database"));
  }
  if (visited_) return;
  if (options.key_filter) {
    throw data_error("{} holds no records that {} accepts. Check the filter.", name_,
                     Option("key_filter"));
  }
  throw data_error("{} holds no records. Check that whatever wrote it committed its work.", name_);
}

void Database::open_environment(const fs::path& file) {
  MDB_env* const environment = environment_.get();
  // LMDB raises this to the size in use. The writer's own can be a terabyte of address space.
  check_lmdb(mdb_env_set_mapsize(environment, 1), "open", name_);
  check_lmdb(mdb_env_set_maxdbs(environment, 2), "open", name_);
  // Even a read-only open would create a lock file, and fail on somebody else's data.
  check_lmdb(mdb_env_open(environment, file.c_str(),
                          MDB_RDONLY | MDB_NOLOCK | MDB_NOTLS | MDB_NOSUBDIR, 0),
             "open", name_);

  // A truncated file opens, and then gives zeros or SIGBUS.
  MDB_envinfo info{};
  MDB_stat status{};
  check_lmdb(mdb_env_info(environment, &info), "open", name_);
  check_lmdb(mdb_env_stat(environment, &status), "open", name_);
  const std::size_t size = File::open(file).size();
  if (info.me_last_pgno >= size / status.ms_psize) {
    throw data_error(
        "{} has {} bytes, but its header implies {}. The file looks truncated; copy it again. If "
        "it is whole, `mdb_copy -c` makes a copy that opens.",
        name_, size, (info.me_last_pgno + 1) * status.ms_psize);
  }
  used_bytes_ = (info.me_last_pgno + 1) * status.ms_psize;

  MDB_txn* transaction = nullptr;
  check_lmdb(mdb_txn_begin(environment, nullptr, MDB_RDONLY, &transaction), "open", name_);
  transaction_.reset(transaction);
}

MDB_dbi Database::open_database(const std::string& database) {
  MDB_dbi handle = 0;
  const int opened =
      mdb_dbi_open(transaction_.get(), database.empty() ? nullptr : database.c_str(), 0, &handle);
  if (!database.empty() && (opened == MDB_NOTFOUND || opened == MDB_INCOMPATIBLE)) {
    throw option_error("{} has no sub-database {}. It has [{}]. Correct {}, or leave it unset.",
                       name_, in_quotes(database),
                       quoted_list(walk("", {}, [](auto... /*record*/) {})), Option("database"));
  }
  check_lmdb(opened, "read", name_);
  return handle;
}

std::vector<std::string> Database::walk(const std::string& database, const LmdbOptions& options,
                                        const Visitor& visit) {
  const MDB_dbi handle = open_database(database);
  MDB_stat status{};
  check_lmdb(mdb_stat(transaction_.get(), handle, &status), "read", name_);
  if (status.ms_entries > used_bytes_) refuse_damaged("it claims more records than it has bytes");

  MDB_cursor* raw_cursor = nullptr;
  check_lmdb(mdb_cursor_open(transaction_.get(), handle, &raw_cursor), "read", name_);
  const std::unique_ptr<MDB_cursor, decltype(&mdb_cursor_close)> cursor(raw_cursor,
                                                                        mdb_cursor_close);

  constexpr std::int64_t kReportEvery = 1 << 14;
  const auto total = static_cast<std::int64_t>(status.ms_entries);
  std::vector<std::string> named;
  std::int64_t seen = 0;
  MDB_val key{};
  MDB_val value{};
  int found = 0;
  while (seen <= total && (found = mdb_cursor_get(raw_cursor, &key, &value, MDB_NEXT)) == 0) {
    if (seen++ == 0 && map_.empty()) {
      if (const std::byte* start = start_of_mapping(key.mv_data)) map_ = {start, used_bytes_};
    }
    if (!lies_in_map(bytes_of(key)) || !lies_in_map(bytes_of(value))) {
      refuse_damaged(formatted("record {} lies outside the file", seen - 1));
    }
    prefetch_like(key, status.ms_psize);
    const std::string_view text = as_text(bytes_of(key));
    if (database.empty() && is_database(text, value.mv_size)) {
      named.emplace_back(text);
    } else if (!options.key_filter || options.key_filter(text)) {
      visited_ = true;
      visit(text, bytes_of(value), status.ms_entries);
    }
    if (options.progress && (seen % kReportEvery == 0 || seen == total)) {
      options.progress(seen, total);
    }
  }
  if (found != MDB_NOTFOUND) check_lmdb(found, "read", name_);
  if (seen != total) {
    refuse_damaged(formatted("it claims {} records, but a scan finds {}", total, seen));
  }
  return named;
}

// In the main database, a named one looks like a record of 48 bytes.
bool Database::is_database(std::string_view key, std::size_t value_bytes) const {
  MDB_dbi handle = 0;
  if (value_bytes != 48 || key.find('\0') != std::string_view::npos ||
      mdb_dbi_open(transaction_.get(), std::string(key).c_str(), 0, &handle) != 0) {
    return false;
  }
  mdb_dbi_close(environment_.get(), handle);
  return true;
}

bool Database::lies_in_map(std::span<const std::byte> bytes) const {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(bytes.data()) -
                                reinterpret_cast<std::uintptr_t>(map_.data());
  return map_.empty() || (offset <= map_.size() && bytes.size() <= map_.size() - offset);
}

void Database::refuse_damaged(std::string_view fault) const {
  throw data_error("{} is damaged: {}. Copy or convert it again.", name_, fault);
}

}  // namespace stoker
