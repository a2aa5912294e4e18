// Stoker's reading of B-trees, against liblmdb's.
#include <lmdb.h>

#include <fstream>
#include <random>

#include "core/elements.hpp"
#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

class LmdbPages : public testing::Test {
 protected:
  // After many insertions, replacements and deletions. Returns each key with its value.
  std::vector<std::string> write_at_random(unsigned flags, std::size_t longest_value) {
    std::filesystem::remove(path_);
    MDB_env* environment = nullptr;
    mdb_env_create(&environment);
    mdb_env_set_mapsize(environment, 1 << 28);
    mdb_env_set_maxdbs(environment, 1);
    EXPECT_EQ(mdb_env_open(environment, path_.c_str(),
                           MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC | MDB_WRITEMAP, 0644),
              0);
    MDB_txn* transaction = nullptr;
    MDB_dbi handle = 0;
    for (int commit = 0; commit < 10; ++commit) {
      mdb_txn_begin(environment, nullptr, 0, &transaction);
      mdb_dbi_open(transaction, "samples", MDB_CREATE | flags, &handle);
      for (int i = 0; i < 2000; ++i) {
        // Some keys are far more common than others.
        std::string key = std::to_string(random_() % (1 + random_() % (i % 3 == 0 ? 3 : 3000)));
        key.resize(key.size() + key[0] % 5, '-');
        std::string value = std::to_string(random_() % 1000);
        value.resize((flags & MDB_DUPFIXED) != 0 ? longest_value : 1 + random_() % longest_value,
                     '.');
        MDB_val name{key.size(), key.data()};
        MDB_val bytes{value.size(), value.data()};
        if (i % 5 == 0) {
          mdb_del(transaction, handle, &name, &bytes);
        } else {
          EXPECT_EQ(mdb_put(transaction, handle, &name, &bytes, 0), 0);
        }
      }
      EXPECT_EQ(mdb_txn_commit(transaction), 0);
    }

    std::vector<std::string> records;
    MDB_cursor* cursor = nullptr;
    mdb_txn_begin(environment, nullptr, MDB_RDONLY, &transaction);
    mdb_cursor_open(transaction, handle, &cursor);
    for (MDB_val key{}, value{}; mdb_cursor_get(cursor, &key, &value, MDB_NEXT) == 0;) {
      records.push_back(std::string(static_cast<const char*>(key.mv_data), key.mv_size) + '=' +
                        std::string(static_cast<const char*>(value.mv_data), value.mv_size));
    }
    mdb_cursor_close(cursor);
    mdb_txn_abort(transaction);
    mdb_env_close(environment);
    return records;
  }

  [[nodiscard]] std::vector<std::string> read_all() const {
    std::vector<std::string> records;
    const auto note = [&](std::string_view key, std::span<const std::byte> value, Columns /*out*/) {
      records.push_back(std::string(key) + '=' +
                        std::string(reinterpret_cast<const char*>(value.data()), value.size()));
    };
    const Dataset data = open_lmdb(path_, {.schema = {{"data", DType::u8, {}}}, .decoder = note});
    static_cast<void>(
        Loader(data, {.batch_size = data.size(), .order = Order::sequential, .threads = 0}).next());
    return records;
  }

  Folder folder_;
  std::filesystem::path path_ = folder_ / "db";
  std::mt19937 random_{1};
};

TEST_F(LmdbPages, GiveTheRecordsThatLiblmdbGives) {
  for (const auto& [flags, longest] : {std::pair{0U, 40},
                                       {0, 1500},
                                       {0, 9000},
                                       {MDB_REVERSEKEY, 40},
                                       {MDB_DUPSORT, 40},
                                       {MDB_DUPSORT | MDB_DUPFIXED, 7}}) {
    const std::vector<std::string> expected = write_at_random(flags, longest);
    EXPECT_TRUE(read_all() == expected) << flags << " " << longest;
  }
}

// Each page's header and its pointers to nodes; and apart from those, the branches' children.
std::array<std::vector<std::size_t>, 2> bytes_that_lead_on(const std::string& whole) {
  const auto page = load<std::uint32_t>(&whole[40]);
  std::vector<std::size_t> places;
  std::vector<std::size_t> children;  // the lowest byte of each page number in a branch
  for (std::size_t at = 0; at < whole.size(); at += page) {
    if (load<std::uint64_t>(&whole[at]) != at / page) continue;
    for (std::size_t i = 16; whole[at + 10] == 1 && i < load<std::uint16_t>(&whole[at + 12]);
         i += 2) {
      children.push_back(at + load<std::uint16_t>(&whole[at + i]));
    }
    const bool has_nodes = (whole[at + 10] & 3) != 0;
    if (!has_nodes && at / page % 16 > 1) continue;
    for (std::size_t i = 0; i < (has_nodes ? load<std::uint16_t>(&whole[at + 12]) : 16); ++i) {
      places.push_back(at + i);
    }
  }
  return {places, children};
}

TEST_F(LmdbPages, WithAFlippedBitGiveAnErrorOrTheRightRecords) {
  for (const std::int64_t width : {100, 5000}) {
    write_lmdb(random_bits({"data", DType::u8, {width}}, 400), folder_ / "folder",
               {.overwrite = true});
    path_ = folder_ / "folder/data.mdb";
    const std::string whole = contents_of(path_);
    const std::vector<std::string> expected = read_all();

    const auto [places, children] = bytes_that_lead_on(whole);
    int refused = 0;
    for (int trial = 0; trial < 240; ++trial) {
      const std::vector<std::size_t>& among = trial < 200 ? places : children;
      const std::size_t place = among[random_() % among.size()];
      const auto put = [&](int byte) {
        std::fstream(path_).seekp(static_cast<std::streamoff>(place)).put(static_cast<char>(byte));
      };
      put(whole[place] ^ 1 << random_() % 8);
      try {
        EXPECT_TRUE(read_all() == expected) << "byte " << place;
      } catch (const DataError& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr("damaged"));
        ++refused;
      }
      put(whole[place]);
    }
    EXPECT_GT(refused, 100);
  }
}

// As LMDB 1.0.2 writes the keys "abc" and "big": a longer header, offsets from its end, and values
// on even addresses.
TEST_F(LmdbPages, OfVersion1AreRead) {
  constexpr std::size_t kPage = 4096;
  std::string file(5 * kPage, '\0');
  const auto put = [&](std::size_t at, std::initializer_list<std::uint16_t> words) {
    std::memcpy(&file[at], words.begin(), 2 * words.size());
  };
  for (const std::size_t meta : {std::size_t{24}, kPage + 24}) {
    put(meta, {0xc0de, 0xbeef, 3});
    put(meta + 24, {kPage});
    put(meta + 72, {0, 0, 0, 1});
    put(meta + 104, {2, 0, 0, 0, 2, 0, 0, 0, 4});
  }
  put(2 * kPage, {2, 0, 0, 0, 1, 0, 0, 0, 0, 2, 4, 0xfb2, 0xfd6, 0xfb2});
  put(2 * kPage + 24 + 0xfb2, {5000, 0, 1, 3, 'b' | 'i' << 8, 'g', 3, 0, 0, 0, 1, 0, 0, 0, 2});
  put(2 * kPage + 24 + 0xfd6, {5, 0, 0, 3});
  file.replace(3 * kPage - 10, 9, std::string("abc\0VALUE", 9));
  put(3 * kPage, {3, 0, 0, 0, 1, 0, 0, 0, 0, 4, 2});
  file.replace(3 * kPage + 24, 5000, 5000, 'w');
  folder_.write("db", file);
  EXPECT_THAT(read_all(), testing::ElementsAre("abc=VALUE", "big=" + std::string(5000, 'w')));
}

}  // namespace
}  // namespace stoker::test
