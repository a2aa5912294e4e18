#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/elements.hpp"
#include "io/mapping.hpp"

// Reads the B-trees of an LMDB file. liblmdb follows every pointer unchecked, visits one page at a
// time, and keeps its mapping to itself.
namespace stoker {

/// A database: the main one, a named one, or the values of one key.
struct Tree {
  static constexpr std::size_t kBytes = 48;

  explicit Tree(const std::byte* stored)
      : depth(load<std::uint16_t>(stored + 6)),
        leaves(load<std::uint64_t>(stored + 16)),
        records(load<std::uint64_t>(stored + 32)),
        root(load<std::uint64_t>(stored + 40)) {}

  std::size_t depth;
  std::uint64_t leaves;
  std::uint64_t records;
  std::uint64_t root;
};

struct LmdbRecord {
  enum class Kind { beside_key, on_own_pages, database };

  std::string_view key;
  std::span<const std::byte> value;
  Kind kind;
};

/// Nothing that it returns lies outside the file. Threading: any number of threads at once.
/// Errors: DataError.
class Pages {
 public:
  /// `path` is the file, or its folder.
  explicit Pages(const std::filesystem::path& path);

  /// In quotes, for messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const SharedBytes& contents() const { return contents_; }
  [[nodiscard]] Tree main_tree() const { return Tree(main_tree_); }

  /// The numbers of its leaf pages, in key order. It reads none of them.
  [[nodiscard]] std::vector<std::uint64_t> leaves_of(const Tree& tree) const;
  /// Reads through a cold file that is nearly all leaves of `tree` and fits in memory. The kernel
  /// does that with less work than it has with requests for pages.
  void read_if_dense(const Tree& tree) const;
  /// Starts reading those pages, unless they seem to be in memory.
  void fetch(std::span<const std::uint64_t> pages) const;
  /// Adds the records of a leaf, and reads no value. `most` bounds the values of its keys.
  void read_leaf(std::uint64_t number, std::size_t most, std::vector<LmdbRecord>& out) const;
  /// Throws unless such pages start where a value of the kind `on_own_pages` says.
  void check_own_pages(const std::byte* value) const;

  [[noreturn]] void refuse_damaged(std::string_view fault) const;

 private:
  class Page;

  [[nodiscard]] Page page_at(std::uint64_t number, unsigned kind) const;
  static void read_duplicates(const Page& page, std::string_view key, std::size_t most,
                              std::vector<LmdbRecord>& out);

  std::string name_;
  SharedBytes contents_;      // the pages in use
  std::size_t header_bytes_;  // of a page: 16, or 24 from LMDB 1.0 on
  std::size_t page_bytes_;
  const std::byte* main_tree_;
};

}  // namespace stoker
