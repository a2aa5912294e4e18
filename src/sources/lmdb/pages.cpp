#include "sources/lmdb/pages.hpp"

#include <algorithm>
#include <bit>

#include "core/fields.hpp"
#include "core/machine.hpp"
#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/formats.hpp"

namespace stoker {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t kLmdbMagic = 0xbeefc0de;
constexpr std::size_t kOldHeaderBytes = 16;
constexpr std::size_t kNodeBytes = 8;  // before its key

// The flags of a page, and of a node in a leaf.
enum PageFlag : unsigned {
  kBranch = 1,
  kLeaf = 2,
  kOverflow = 4,
  kPackedKeys = 0x20,
  kKinds = 0xf
};
enum NodeFlag : unsigned { kOnOwnPages = 1, kHoldsTree = 2, kDuplicates = 4 };

// Offsets in a meta page, after its header.
constexpr std::size_t kVersionAt = 4;
constexpr std::size_t kPageBytesAt = 24;
constexpr std::size_t kMainTreeAt = 72;
constexpr std::size_t kLastPageAt = 120;
constexpr std::size_t kTransactionAt = 128;

fs::path data_file_of(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return path;
  if (fs::exists(path / "data.mdb", ignored)) return path / "data.mdb";
  const bool leveldb = fs::exists(path / "CURRENT", ignored);
  throw data_error("{} is a folder with no data.mdb, so it is not an LMDB. {}", quoted_path(path),
                   leveldb ? "It seems to be a LevelDB; convert it to LMDB."
                           : "Name a file in it, or the folder that holds data.mdb.");
}

// Returns the size of a page's header.
std::size_t check_start(InputFile& file, const std::string& name) {
  constexpr std::string_view kReload =
      "Run mdb_dump on a machine like the one that wrote it, and mdb_load here.";
  const std::string_view head = file.head();
  if (signature_of(head).format != Format::lmdb) refuse_format(file, "an LMDB database");
  if (!file.is_plain()) {
    throw data_error("{} is gzipped or a pipe, and LMDB needs a plain file. Unpack it.", name);
  }
  const auto word = [&](std::size_t at) {
    return at + 4 <= head.size() ? load<std::uint32_t>(&head[at]) : 0;
  };
  if (word(12) == kLmdbMagic) {
    throw data_error("{} was written by a 32-bit LMDB, which Stoker cannot read. {}", name,
                     kReload);
  }
  if (word(16) == __builtin_bswap32(kLmdbMagic)) {
    throw data_error("{} was written on a big-endian machine. {}", name, kReload);
  }
  const std::size_t header = word(16) == kLmdbMagic ? kOldHeaderBytes : 24;
  if (file.size_on_disk() <
      std::max<std::size_t>(std::size_t{2} * word(header + kPageBytesAt), 1024)) {
    throw data_error("{} has only {} bytes, so it looks truncated. Copy it again.", name,
                     file.size_on_disk());
  }
  if (word(header + kVersionAt) != (header == kOldHeaderBytes ? 1 : 3)) {
    throw data_error(
        "{} has data version {}, in a layout that neither LMDB 0.9 nor LMDB 1.0 writes. Copy it "
        "with its own mdb_dump, and mdb_load here.",
        name, word(header + kVersionAt));
  }
  return header;
}

}  // namespace

// A branch or leaf, or the small leaf inside a node that holds the values of one key.
class Pages::Page {
 public:
  struct Node {
    std::uint32_t size;  // of its value; in a branch, with the flags, the number of a page
    std::uint16_t flags;
    std::string_view key;
    const std::byte* value;
    std::size_t offset;
  };

  Page(const Pages& file, std::span<const std::byte> bytes)
      : file_(file),
        bytes_(bytes),
        header_(file.header_bytes_),
        base_(header_ == kOldHeaderBytes ? 0 : header_) {
    require(bytes.size() >= header_);
    flags = word(header_ - 6);
    const std::size_t lower = base_ + word(header_ - 4);
    upper_ = base_ + word(header_ - 2);
    require(lower > header_ && lower % 2 == 0 && lower <= bytes.size());
    count = (lower - header_) / 2;
  }

  [[nodiscard]] Node node(std::size_t index) const {
    const std::size_t at = base_ + word(header_ + 2 * index);
    require(at >= upper_ && at + kNodeBytes <= bytes_.size());
    const std::size_t key_bytes = word(at + 6);
    const std::size_t value_at = at + kNodeBytes + (base_ > 0 ? round_up(key_bytes, 2) : key_bytes);
    require(value_at <= bytes_.size());
    return {load<std::uint32_t>(&bytes_[at]), word(at + 4),
            as_text(bytes_.subspan(at + kNodeBytes, key_bytes)), bytes_.data() + value_at, at};
  }

  /// Of a page with no nodes, whose keys are all `size` bytes.
  [[nodiscard]] std::span<const std::byte> packed_key(std::size_t index) const {
    const std::size_t size = word(header_ - 8);
    require(header_ + (index + 1) * size <= bytes_.size());
    return bytes_.subspan(header_ + index * size, size);
  }

  /// Calls `use(node)` for each, which returns the bytes that its value takes here. Nodes lie end
  /// to end, so one that is pointed to wrongly, or has a wrong size, shows.
  template <class Use>
  void for_each_node(const Use& use) const {
    std::size_t squares = bytes_.size() * bytes_.size() - upper_ * upper_;
    for (std::size_t index = 0; index < count; ++index) {
      const Node each = node(index);
      const std::size_t end = round_up(each.value - bytes_.data() + use(each), 2);
      squares -= end * end - each.offset * each.offset;
    }
    require(squares == 0);
  }

  [[nodiscard]] std::span<const std::byte> value_of(const Node& node, std::size_t size) const {
    require(size <= static_cast<std::size_t>(bytes_.data() + bytes_.size() - node.value));
    return {node.value, size};
  }

  void require(bool sound) const {
    if (!sound) [[unlikely]] {
      refuse();
    }
  }

  unsigned flags = 0;
  std::size_t count = 0;

 private:
  [[nodiscard]] std::uint16_t word(std::size_t at) const {
    return load<std::uint16_t>(bytes_.data() + at);
  }
  [[noreturn]] void refuse() const {
    file_.refuse_damaged(
        formatted("page {} does not hold together",
                  (bytes_.data() - file_.contents_.bytes.data()) / file_.page_bytes_));
  }

  const Pages& file_;
  std::span<const std::byte> bytes_;
  std::size_t header_;
  std::size_t base_;  // from which its offsets count
  std::size_t upper_ = 0;
};

Pages::Pages(const fs::path& path) : name_(quoted_path(path)) {
  InputFile file(data_file_of(path));
  header_bytes_ = check_start(file, name_);
  contents_ = file.whole();
  const std::byte* meta = contents_.bytes.data() + header_bytes_;
  page_bytes_ = load<std::uint32_t>(meta + kPageBytesAt);
  const bool possible =
      std::has_single_bit(page_bytes_) && page_bytes_ >= 512 && page_bytes_ <= 65536;
  if (possible) contents_.file->fetch(page_bytes_, page_bytes_ + 1);
  if (!possible || load<std::uint32_t>(meta + page_bytes_ + kPageBytesAt) != page_bytes_) {
    refuse_damaged("its header gives no valid page size");
  }
  // Commits go to the two meta pages in turn.
  if (load<std::uint64_t>(meta + page_bytes_ + kTransactionAt) >
      load<std::uint64_t>(meta + kTransactionAt)) {
    meta += page_bytes_;
  }
  main_tree_ = meta + kMainTreeAt;
  const auto last_page = load<std::uint64_t>(meta + kLastPageAt);
  if (last_page >= contents_.bytes.size() / page_bytes_) {
    throw data_error(
        "{} has {} bytes, but its header implies {}. The file looks truncated; copy it again. If "
        "it is whole, `mdb_copy -c` makes a copy that opens.",
        name_, contents_.bytes.size(), (last_page + 1) * page_bytes_);
  }
  contents_ = contents_.from(0, (last_page + 1) * page_bytes_);
}

Pages::Page Pages::page_at(std::uint64_t number, unsigned kind) const {
  const std::span bytes = contents_.bytes.subspan(number * page_bytes_, page_bytes_);
  const Page page(*this, bytes);
  page.require(load<std::uint64_t>(bytes.data()) == number && (page.flags & kKinds) == kind);
  return page;
}

std::vector<std::uint64_t> Pages::leaves_of(const Tree& tree) const {
  constexpr std::size_t kMostLevels = 64;
  if (tree.records == 0) return {};
  const std::size_t pages = contents_.bytes.size() / page_bytes_;
  if (tree.records > contents_.bytes.size()) {
    refuse_damaged("it claims more records than it has bytes");
  }
  if (tree.root >= pages || tree.depth > kMostLevels) refuse_damaged("its root is out of place");
  std::vector<std::uint64_t> level = {tree.root};
  for (std::size_t depth = 1; depth < tree.depth; ++depth) {
    fetch(level);
    std::vector<std::uint64_t> below;
    for (const std::uint64_t number : level) {
      const Page page = page_at(number, kBranch);
      page.for_each_node([&](const Page::Node& node) {
        below.push_back(std::uint64_t{node.flags} << 32 | node.size);
        page.require(below.back() < pages && below.size() < pages);
        return std::size_t{0};
      });
    }
    // With records of one size, a leaf in another's place would leave the count as it is.
    level = below;
    if (!std::ranges::is_sorted(below)) std::ranges::sort(below);
    if (const auto twice = std::ranges::adjacent_find(below); twice != below.end()) {
      refuse_damaged(formatted("two branches lead to page {}", *twice));
    }
  }
  return level;
}

void Pages::read_if_dense(const Tree& tree) const {
  constexpr std::size_t kStride = std::size_t{64} << 10;
  const std::size_t size = contents_.bytes.size();
  if (tree.leaves < size / page_bytes_ / 4 * 3 || contents_.file->is_cached(size / 2) ||
      size > host_memory_available() / 2) {
    return;
  }
  for (std::size_t at = 0; at < size; at += kStride) {
    static_cast<void>(*reinterpret_cast<const volatile char*>(&contents_.bytes[at]));
  }
}

void Pages::fetch(std::span<const std::uint64_t> pages) const {
  const auto is_cached = [&](std::uint64_t page) {
    return contents_.file->is_cached(page * page_bytes_);
  };
  if (pages.empty() || (is_cached(pages.front()) && is_cached(pages.back()))) return;
  // A branch page or two between leaves is no reason for another request.
  for (std::size_t first = 0, end = 1; first < pages.size(); first = end++) {
    while (end < pages.size() && pages[end] - pages[end - 1] <= 2) ++end;
    contents_.file->fetch(pages[first] * page_bytes_, (pages[end - 1] + 1) * page_bytes_);
  }
}

void Pages::read_leaf(std::uint64_t number, std::size_t most, std::vector<LmdbRecord>& out) const {
  using enum LmdbRecord::Kind;
  const Page page = page_at(number, kLeaf);
  // A database that was written in order has its pages in order, and records of one size lie at
  // the same places in each. A wrong guess costs nothing.
  const auto prefetch_like = [&](const void* here) {
    __builtin_prefetch(static_cast<const char*>(here) + 2 * page_bytes_);
  };
  prefetch_like(&contents_.bytes[number * page_bytes_]);
  prefetch_like(&contents_.bytes[(number + 1) * page_bytes_ - 1]);

  page.for_each_node([&](const Page::Node& node) -> std::size_t {
    prefetch_like(node.key.data() - kNodeBytes);
    prefetch_like(node.value + 16);
    if (node.flags == kOnOwnPages) {
      const std::span reference = page.value_of(node, header_bytes_ == kOldHeaderBytes ? 8 : 24);
      const auto first = load<std::uint64_t>(reference.data());
      const std::size_t start = first * page_bytes_ + header_bytes_;
      page.require(first < contents_.bytes.size() / page_bytes_ &&
                   node.size <= contents_.bytes.size() - start);
      out.push_back({node.key, contents_.bytes.subspan(start, node.size), on_own_pages});
      return reference.size();
    }
    const std::span value = page.value_of(node, node.size);
    page.require((node.flags & ~(kHoldsTree | kDuplicates)) == 0 &&
                 ((node.flags & kHoldsTree) == 0 || value.size() == Tree::kBytes));
    if (node.flags == kDuplicates) {
      read_duplicates(Page(*this, value), node.key, most, out);
    } else if (node.flags == (kDuplicates | kHoldsTree)) {
      for (const std::uint64_t leaf : leaves_of(Tree(value.data()))) {
        read_duplicates(page_at(leaf, kLeaf), node.key, most, out);
      }
    } else if (node.flags == kHoldsTree) {
      // LMDB 1.0 ends a name with a zero.
      out.push_back({node.key.substr(0, node.key.find('\0')), value, database});
    } else {
      out.push_back({node.key, value, beside_key});
    }
    return value.size();
  });
}

// The values of one key are themselves the keys of a tree.
void Pages::read_duplicates(const Page& page, std::string_view key, std::size_t most,
                            std::vector<LmdbRecord>& out) {
  page.require(out.size() + page.count <= most);
  for (std::size_t i = 0; i < page.count; ++i) {
    out.push_back(
        {key, (page.flags & kPackedKeys) != 0 ? page.packed_key(i) : as_bytes(page.node(i).key),
         LmdbRecord::Kind::beside_key});
  }
}

void Pages::check_own_pages(const std::byte* value) const {
  const std::byte* const page = value - header_bytes_;
  const std::size_t number = (page - contents_.bytes.data()) / page_bytes_;
  if (load<std::uint64_t>(page) == number &&
      (load<std::uint16_t>(value - 6) & kKinds) == kOverflow) {
    return;
  }
  throw data_error(
      "page {} should hold the value, but is damaged. Copy or convert the database again.", number);
}

void Pages::refuse_damaged(std::string_view fault) const {
  contents_.file->require_unchanged();
  throw data_error("{} is damaged: {}. Copy or convert it again.", name_, fault);
}

}  // namespace stoker
