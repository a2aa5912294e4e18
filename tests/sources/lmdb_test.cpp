// Records are spelled out here. Those that protobuf writes, and pictures, are in tests/python.
#include <lmdb.h>

#include <cstring>
#include <map>

#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

using namespace std::string_literals;
using Records = std::map<std::string, std::string>;

std::string length_delimited(int field, const std::string& bytes) {
  return std::string{static_cast<char>(field << 3 | 2), static_cast<char>(bytes.size())} + bytes;
}

// Of shape 1 x 1 x width.
std::string datum(char width, const std::string& contents, char label) {
  return "\x08\1\x10\1\x18"s + width + contents + '\x28' + label;
}

std::string byte_datum(const std::string& pixels, char label) {
  return datum(static_cast<char>(pixels.size()), length_delimited(4, pixels), label);
}

class Lmdb : public testing::Test {
 protected:
  // Adds to a database that is a single file.
  void put(const Records& records, const char* name = nullptr) const {
    MDB_env* environment = nullptr;
    MDB_txn* transaction = nullptr;
    MDB_dbi handle = 0;
    ASSERT_EQ(mdb_env_create(&environment), 0);
    ASSERT_EQ(mdb_env_set_maxdbs(environment, 4), 0);
    ASSERT_EQ(mdb_env_open(environment, path_.c_str(), MDB_NOSUBDIR | MDB_NOLOCK, 0644), 0);
    ASSERT_EQ(mdb_txn_begin(environment, nullptr, 0, &transaction), 0);
    ASSERT_EQ(mdb_dbi_open(transaction, name, MDB_CREATE, &handle), 0);
    for (const auto& [key_text, value_text] : records) {
      MDB_val key{key_text.size(), const_cast<char*>(key_text.data())};
      MDB_val value{value_text.size(), const_cast<char*>(value_text.data())};
      ASSERT_EQ(mdb_put(transaction, handle, &key, &value, 0), 0);
    }
    ASSERT_EQ(mdb_txn_commit(transaction), 0);
    mdb_env_close(environment);
  }

  [[nodiscard]] auto reading(const LmdbOptions& options = {}) const {
    return [this, options] { return values_of(open_lmdb(path_, options)); };
  }

  Folder folder_;
  std::filesystem::path path_ = folder_ / "db";
};

TEST_F(Lmdb, GivesDatumsInKeyOrderAndWritesNothing) {
  put({{"b", byte_datum("\3\4", 0)},
       {"a", byte_datum("\1\2", 7)},
       {"c", "\x28\5" + length_delimited(4, "\5\6") + "\x18\2\x10\1\x08\1\x38\0"s},
       {"d", byte_datum("\7\x08", '\xff') + "\xff\xff\xff\xff\xff\xff\xff\xff\1"}});
  std::filesystem::permissions(path_, std::filesystem::perms::owner_read);
  const Dataset data = open(path_);
  EXPECT_EQ(data.schema(), (Schema{{"data", DType::u8, {1, 1, 2}}, {"label", DType::i64, {}}}));
  EXPECT_EQ(values_of(data), (Values{1, 2, 3, 4, 5, 6, 7, 8}));
  EXPECT_EQ(values_of(data, "label"), (Values{7, 0, 5, -1}));
  EXPECT_EQ(folder_.listing(), "db");
}

TEST_F(Lmdb, ReadsFloatsPackedOrNot) {
  const std::string half = "\0\0\0\x3f"s;
  const std::string two = "\0\0\0\x40"s;
  put({{"a", datum(2, length_delimited(6, half + two), 0)},
       {"b", datum(2, '\x35' + two + '\x35' + half, 1)}});
  EXPECT_EQ(reading()(), (Values{0.5, 2, 2, 0.5}));
}

TEST_F(Lmdb, ReadsTensorProtos) {
  put({{"a", length_delimited(1, "\x08\2\x10\3" + length_delimited(5, "\x08\x09")) +
                 length_delimited(1, "\x10\2" + length_delimited(4, "\6"))}});
  EXPECT_EQ(reading()(), (Values{8, 9}));
  EXPECT_EQ(values_of(open_lmdb(path_), "label"), Values{6});
}

TEST_F(Lmdb, HandsOtherRecordsToADecoder) {
  put({{"count", "2"}, {"x1", "\5"}, {"x2", "\6"}});
  EXPECT_THAT(reading(), fails_with<DataError>("key \"x1\"", "`decoder`"));
  const LmdbOptions options{
      .key_filter = [](std::string_view key) { return key.starts_with('x'); },
      .schema = {{"data", DType::u8, {2}}},
      .decoder =
          [](std::string_view key, std::span<const std::byte> value, Columns out) {
            out[0][0] = static_cast<std::byte>(key[1] - '0');
            out[0][1] = value[0];
          }};
  EXPECT_EQ(reading(options)(), (Values{1, 5, 2, 6}));
}

TEST_F(Lmdb, FindsNamedDatabases) {
  put({{"a", byte_datum("\1", 0)}}, "train");
  EXPECT_THAT(open_lmdb(path_).describe(), testing::HasSubstr("guessed sub-database: \"train\""));
  put({{"a", byte_datum("\2", 0)}}, "test");
  EXPECT_THAT(reading(), fails_with<DataError>("\"test\", \"train\"", "`database`"));
  EXPECT_EQ(reading({.database = "test"})(), Values{2});
  EXPECT_THAT(reading({.database = "val"}), fails_with<OptionError>("no sub-database \"val\""));
}

TEST_F(Lmdb, NamesTheKeyOfABadRecord) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {byte_datum("abc", 0), "shape 1x1x3, but the first record has 1x1x2"},
      {datum(2, length_delimited(4, "a"), 0), "1 bytes"},
      {byte_datum("ab", 0) + "\x38\1", "is encoded"},
      {byte_datum("ab", '\x80'), "not a Datum"},
      {byte_datum("ab", 0).substr(0, 9), "not a Datum"},
      {"", "not a Datum"}};
  for (const auto& [value, complaint] : cases) {
    put({{"good", byte_datum("ab", 0)}, {"odd\n", value}});
    EXPECT_THAT(reading(), fails_with<DataError>("db\", key \"odd\\n\" (sample 1)", complaint));
  }
}

TEST_F(Lmdb, SaysWhyADatabaseCannotBeRead) {
  put({});
  EXPECT_THAT(reading(), fails_with<DataError>("no records"));
  put({{"0", "\x80\5\x95pickled"}});
  EXPECT_THAT(reading(), fails_with<DataError>("pickles"));

  const std::string whole = contents_of(path_);
  for (const std::size_t size : {std::size_t{100}, whole.size() / 2, whole.size() - 1}) {
    folder_.write("db", whole.substr(0, size));
    EXPECT_THAT(reading(), fails_with<DataError>("truncated"));
  }
  folder_.write("db", whole.substr(4));
  EXPECT_THAT(reading(), fails_with<DataError>("32-bit"));
  folder_.write("db", std::string(8, '\0') + whole);
  EXPECT_THAT(reading(), fails_with<DataError>("LMDB 1.0"));
  EXPECT_THAT([&] { return open(folder_ / "."); }, fails_with<DataError>("no data.mdb"));
}

TEST_F(Lmdb, ReportsItsScan) {
  write_lmdb(numbered(40'000), path_);
  Rows reports;
  const Dataset data = open_lmdb(
      path_, {.progress = [&](std::int64_t done, std::int64_t) { reports.push_back(done); }});
  EXPECT_THAT(reports, testing::ElementsAre(16'384, 32'768, 40'000));
  EXPECT_EQ(values_of(data.slice(39'999, 40'000)), (Values{399'990, 399'991, 399'992}));
}

TEST_F(Lmdb, ReadsCaffesMeanInBothForms) {
  const std::string values = length_delimited(5, "\0\0\0\x3f\0\0\0\x40"s);
  EXPECT_EQ(read_caffe_mean(folder_.write("old", "\x08\1\x10\1\x18\1\x20\2" + values)),
            (Values{0.5, 2}));
  EXPECT_EQ(read_caffe_mean(folder_.write("new", values + length_delimited(7, "\x0a\2\1\2"))),
            (Values{0.5, 2}));
  EXPECT_THAT([&] { return read_caffe_mean(folder_.write("bad", "\x08\3" + values)); },
              fails_with<DataError>("2 values"));
}

}  // namespace
}  // namespace stoker::test
