#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sources/hdf5/library/stored_set.hpp"

namespace stoker::hdf5 {

/// The sets of a file, by name. It holds the Turn for as long as it lives.
/// Errors: DataError and OptionError.
class Catalog {
 public:
  /// Past these the file is not searched, and its sets must be named.
  static constexpr std::size_t kMostLinks = 10'000;
  static constexpr std::int64_t kMostLevels = 32;

  /// Messages call the file `name`.
  Catalog(std::span<const std::byte> contents, std::string name);

  /// Of all sets, with their groups, sorted.
  const std::vector<std::string>& names();
  /// The first of them, each with what it holds.
  std::string listing();

  /// `option` is the one that names it, or that could.
  StoredSet examine(const std::string& name, std::string_view option);

 private:
  struct Found {
    std::optional<Id> object;
    std::optional<std::string> other_file;  // to which a link on the way leads
    std::string damage;

    [[nodiscard]] bool is_set() const { return object && H5Iget_type(**object) == H5I_DATASET; }
  };

  [[nodiscard]] Id open_file() const;
  [[nodiscard]] Found find(const std::string& name) const;
  void search();

  Turn turn_;
  std::span<const std::byte> contents_;
  std::string name_;
  Id file_;
  std::optional<std::vector<std::string>> names_;
  bool complete_ = true;
};

}  // namespace stoker::hdf5
