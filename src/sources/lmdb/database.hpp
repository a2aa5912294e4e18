#pragma once

#include <lmdb.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/lmdb.hpp"

namespace stoker {

using Environment = std::unique_ptr<MDB_env, decltype(&mdb_env_close)>;
using Transaction = std::unique_ptr<MDB_txn, decltype(&mdb_txn_abort)>;

/// Throws a DataError, "cannot `verb` `name`", unless `status` is success.
void check_lmdb(int status, std::string_view verb, std::string_view name);

Environment make_environment(std::string_view name);

/// A database, open for reading. Its records stay in LMDB's map for as long as it lives, so any
/// thread can read them with no further LMDB call. Errors: DataError, OptionError.
class Database {
 public:
  /// `at_most` is the number of records that there may be in all.
  using Visitor = std::function<void(std::string_view key, std::span<const std::byte> value,
                                     std::size_t at_most)>;

  explicit Database(const std::filesystem::path& path);

  /// Visits the records that `options` choose, in key order. Throws if there are none.
  void scan(const LmdbOptions& options, const Visitor& visit);

  /// In quotes, for messages.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Lines for the description.
  [[nodiscard]] const std::string& guesses() const { return guesses_; }

  /// The pages in use. Empty if the system does not tell where they are.
  [[nodiscard]] std::span<const std::byte> map() const { return map_; }

 private:
  void open_environment(const std::filesystem::path& file);

  [[nodiscard]] MDB_dbi open_database(const std::string& database);
  /// Visits the records of one sub-database, and returns the names of those within it.
  std::vector<std::string> walk(const std::string& database, const LmdbOptions& options,
                                const Visitor& visit);
  [[nodiscard]] bool is_database(std::string_view key, std::size_t value_bytes) const;
  [[nodiscard]] bool lies_in_map(std::span<const std::byte> bytes) const;
  [[noreturn]] void refuse_damaged(std::string_view fault) const;

  std::string name_;
  std::string guesses_;
  Environment environment_;
  Transaction transaction_{nullptr, mdb_txn_abort};
  std::size_t used_bytes_ = 0;
  std::span<const std::byte> map_;
  bool visited_ = false;
};

}  // namespace stoker
