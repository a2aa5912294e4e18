#include <array>
#include <random>

#include "sources/text/records.hpp"
#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

TEST(TextProperties, RandomBitsOfEveryDTypeSurviveARoundTrip) {
  const Folder folder;
  for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
    const auto dtype = static_cast<DType>(index);
    const Dataset data = random_bits({"data", dtype, {23}}, 200);
    write_csv(data, folder / "a.csv", {.overwrite = true});
    write_npz(data, folder / "a.npz", {.overwrite = true});
    const Values expected = values_of(data);
    for (const Dataset& copy :
         {open_csv(folder / "a.csv", {.dtype = dtype}),
          stream_csv(folder / "a.csv", {.dtype = dtype}), open_npz(folder / "a.npz")}) {
      EXPECT_THAT(values_of(copy), testing::Pointwise(testing::NanSensitiveDoubleEq(), expected));
      // Equal to the bit, but for which NaN it is.
      const LoaderOptions widened{.batch_size = 9,
                                  .order = Order::sequential,
                                  .transforms = {{.dtype = DType::f64, .scale = {1}}}};
      EXPECT_TRUE(delivered_bytes(copy, widened) == delivered_bytes(data, widened));
    }
  }
}

TEST(TextProperties, ARecordIsTheSameWhereverAChunkEnds) {
  std::mt19937 random(3);
  const Syntax syntax;
  for (int round = 0; round < 3000; ++round) {
    std::string text(1 + random() % 14, ' ');
    for (char& letter : text) letter = "1,,\"\"\r\n\n# "[random() % 10];
    const Record whole = first_record(text, syntax, false).value();
    for (std::size_t size = 1; size <= text.size(); ++size) {
      const auto early = first_record(std::string_view(text).substr(0, size), syntax, true);
      if (!early) continue;
      ASSERT_EQ(std::tie(early->kind, early->text, early->length, early->lines),
                std::tie(whole.kind, whole.text, whole.length, whole.lines))
          << text;
    }
  }
}

// Tables of several read buffers each, with rows of uneven length in a random style.
TEST(TextProperties, RandomTablesGiveTheirRowsOnAnyNumberOfThreads) {
  const Folder folder;
  std::mt19937 random(4);
  for (int round = 0; round < 15; ++round) {
    const std::string delimiter(1, ",;\t| "[round % 5]);
    const std::string line_end = std::array{"\n", "\r\n", "\r"}[round % 3];
    const std::size_t columns = 2 + random() % 60;
    std::string text;
    std::vector<float> values;
    Rows labels;
    while (text.size() < 400'000) {
      if (random() % 20 == 0) text += (random() % 2 == 0 ? "# note" : "") + line_end;
      for (std::size_t column = 0; column < columns; ++column) {
        const bool real = random() % 50 == 0;
        const auto whole = random() % 1200;
        const char* quote = random() % 70 == 0 ? "\"" : "";
        values.push_back(static_cast<float>(whole) + (real ? 0.25F : 0.0F));
        text += quote + std::to_string(whole) + (real ? ".25" : "") + quote + delimiter;
      }
      labels.push_back(std::ssize(labels));
      text += std::to_string(labels.back()) + line_end;
    }

    const auto path = folder.write("t", text);
    const Dataset truth =
        from_arrays({Array::borrow("data", values, {static_cast<std::int64_t>(columns)}),
                     Array::borrow("label", labels)});
    const LoaderOptions options{.batch_size = 33, .order = Order::sequential, .threads = round % 4};
    const std::string expected = delivered_bytes(truth, options);
    EXPECT_TRUE(delivered_bytes(open_csv(path), options) == expected) << round;
    EXPECT_TRUE(delivered_bytes(stream_csv(path), options) == expected) << round;
  }
}

}  // namespace
}  // namespace stoker::test
