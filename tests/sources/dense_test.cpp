// IDX, npy and CIFAR, from bytes spelled out here. NumPy's own files are tried in tests/python.
#include <fstream>

#include "dataset/internals.hpp"
#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

using namespace std::string_literals;

class Dense : public testing::Test {
 protected:
  [[nodiscard]] Dataset open_bytes(const std::string& bytes) const {
    return open(folder_.write("file", bytes));
  }
  [[nodiscard]] auto opening(const std::string& bytes) const {
    return [this, bytes] { return open_bytes(bytes); };
  }
  static std::string npy(const std::string& dict, const std::string& data) {
    return "\x93NUMPY\1\0"s + static_cast<char>(dict.size()) + '\0' + dict + data;
  }

  Folder folder_;
};

TEST_F(Dense, IdxOfEveryTypeIsBigEndian) {
  const auto one = [&](char type, const std::string& bytes) {
    return values_of(open_bytes("\0\0"s + type + "\1\0\0\0\1"s + bytes)).at(0);
  };
  EXPECT_EQ(one(8, "\xfe"), 254);
  EXPECT_EQ(one(9, "\xfe"), -2);
  EXPECT_EQ(one(11, "\1\2"), 258);
  EXPECT_EQ(one(12, "\xff\xff\xff\0"s), -256);
  EXPECT_EQ(one(13, "\x3f\xc0\0\0"s), 1.5);
  EXPECT_EQ(one(14, "\xc0\4\0\0\0\0\0\0"s), -2.5);
}

TEST_F(Dense, IdxPicturesGainAChannelAndLabels) {
  const auto images = folder_.write("x", "\0\0\x08\3\0\0\0\2\0\0\0\1\0\0\0\2\1\2\3\4"s);
  const auto labels = folder_.write("y", "\0\0\x08\1\0\0\0\2\7\x09"s);
  const Dataset data = open_idx(images, labels);
  EXPECT_EQ(data.schema(), (Schema{{"data", DType::u8, {1, 1, 2}}, {"label", DType::i64, {}}}));
  EXPECT_EQ(values_of(data), (Values{1, 2, 3, 4}));
  EXPECT_EQ(values_of(data, "label"), (Values{7, 9}));
  EXPECT_THAT([&] { return open_idx(folder_ / "y", folder_ / "x"); },
              fails_with<DataError>("images first"));
}

TEST_F(Dense, NpyFromPython2InFortranOrder) {
  const Dataset data = open_bytes(
      npy("{'shape': (2L, 2L), 'fortran_order': True, 'descr': '>u2'}", "\0\1\0\2\0\3\1\0"s));
  EXPECT_EQ(values_of(data), (Values{1, 3, 2, 256}));
}

TEST_F(Dense, CifarIsToldByItsSize) {
  const Dataset ten = open_bytes("\3" + std::string(3072, '\1') + "\x09" + std::string(3072, '\2'));
  EXPECT_EQ(ten.schema()[0], (Field{"data", DType::u8, {3, 32, 32}}));
  EXPECT_EQ(values_of(ten, "label"), (Values{3, 9}));
  EXPECT_THAT(values_of(ten.slice(1, 2)), testing::Each(2));

  const auto hundred = folder_.write("100", "\x13\x63" + std::string(3072, '\1'));
  EXPECT_EQ(values_of(open(hundred), "label"), Values{99});
  EXPECT_EQ(values_of(open_cifar(hundred, {.classes = 20}), "label"), Values{19});
  EXPECT_THAT([&] { return open_cifar(hundred, {.classes = 10}); },
              fails_with<DataError>("3074 bytes", "truncated"));
}

TEST_F(Dense, CifarOptionsLeaveOtherFormatsAlone) {
  const OpenOptions options{.cifar = {.classes = 10}};
  EXPECT_EQ(values_of(open(folder_.write("text", "1,2,0\n3,4,1\n"), options)),
            (Values{1, 2, 3, 4}));
  EXPECT_EQ(values_of(open(folder_.write("idx", "\0\0\x08\1\0\0\0\1\7"s), options)), Values{7});
}

TEST_F(Dense, SizesInHeadersAreCheckedBeforeTheyAreBelieved) {
  EXPECT_THAT(opening("\0\0\x08\2\x7f\xff\xff\xff\0\0\0\x10xy"s),
              fails_with<DataError>("file\"", "14 bytes", "truncated"));
  EXPECT_THAT(opening("\0\0\x08\1\0\0\0\1xy"s), fails_with<DataError>("10 bytes", "implies 9"));
  EXPECT_THAT(opening("\0\0\x08\1\0\0\0\0"s), fails_with<DataError>("no samples"));
  const std::string start = "{'descr': '<f8', 'fortran_order': False, 'shape': ";
  EXPECT_THAT(opening(npy(start + "(1, 4294967296, 4294967296)}", "")),
              fails_with<DataError>("limit"));
  EXPECT_THAT(opening(npy(start + "(9223372036854775807, 2)}", "")),
              fails_with<DataError>("no file can"));
  EXPECT_THAT(opening(npy(start + "[1]}", "")), fails_with<DataError>("expected ("));
}

TEST_F(Dense, EveryTruncationIsRefused) {
  write_npz(numbered(3), folder_ / "npz");
  write_idx(numbered(3), folder_ / "idx", folder_ / "labels");
  const std::string array = npy("{'descr': '<u2', 'fortran_order': False, 'shape': (2,)}", "abcd");
  for (const std::string& whole :
       {contents_of(folder_ / "npz"), contents_of(folder_ / "idx"), array}) {
    EXPECT_GT(open_bytes(whole).size(), 1);
    for (std::size_t size = 7; size < whole.size(); ++size) {
      EXPECT_THROW(values_of(open_bytes(whole.substr(0, size))), DataError) << size;
    }
  }
}

TEST_F(Dense, AStoredNpzMemberIsReadWhereItLies) {
  const Dataset written =
      open_bytes(npy("{'descr': '|u1', 'fortran_order': False, 'shape': (3,)}", "\xc9\xca\xcb"));
  write_npz(written, folder_ / "npz");
  const Dataset data = open_npz(folder_ / "npz");

  Extents extents;
  source_of(data)->locate(Rows{1}, extents);
  ASSERT_EQ(extents.size(), 1);
  EXPECT_EQ(extents[0].begin, contents_of(folder_ / "npz").find("\xc9\xca\xcb") + 1);
  EXPECT_THAT(values_of(data), testing::ElementsAre(201, 202, 203));
}

TEST_F(Dense, NpzNamesAreWrittenAsUtf8) {
  write_npz(from_arrays({Array::own("größe", std::vector{1, 2})}), folder_ / "npz");
  EXPECT_EQ(contents_of(folder_ / "npz")[7] & 8, 8);  // the flag that tells NumPy so
  EXPECT_EQ(open_npz(folder_ / "npz", {.data = "größe"}).size(), 2);
}

TEST_F(Dense, AWrongFileIsCalledWhatItSeemsToBe) {
  EXPECT_THAT(opening(""), fails_with<DataError>("is empty"));
  EXPECT_THAT(opening("\x89HDF\r\n\x1a\n"), fails_with<DataError>("HDF5"));
  EXPECT_THAT([&] { return open_npy(folder_.write("h5", "\x89HDF\r\n\x1a\n")); },
              fails_with<DataError>("an HDF5 file", "Use open_hdf5."));
  EXPECT_THAT(opening("\x80\4\x95xyz"), fails_with<DataError>("pickle"));
  EXPECT_THAT(opening("<!DOCTYPE html>"), fails_with<DataError>("download failed"));
  EXPECT_THAT([&] { return open_idx(folder_.write("text", "1,2\n")); },
              fails_with<DataError>("not an IDX file", "open_csv"));
  EXPECT_THAT([&] { return open(folder_ / "absent"); },
              fails_with<DataError>("absent", "No such file"));
}

}  // namespace
}  // namespace stoker::test
