#include "dataset/internals.hpp"
#include "loader/memory_plan.hpp"
#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

TEST(Access, FitsTheOrderOnlyWhenTheDataDoesNotFitTheCache) {
  const auto choose = [](Order order, std::int64_t rows, std::size_t row_bytes) {
    return choose_access({.order = order}, static_cast<double>(rows * row_bytes), row_bytes,
                         1'000'000);
  };
  EXPECT_EQ(choose(Order::shuffle, 1000, 1000), Access::usual);
  EXPECT_EQ(choose(Order::shuffle, 1001, 1000), Access::scattered);
  EXPECT_EQ(choose(Order::shuffle, 1001, 150'000), Access::usual);
  EXPECT_EQ(choose(Order::blocks, 1001, 1000), Access::usual);
  EXPECT_EQ(choose(Order::sequential, 1001, 1000), Access::in_order);
}

TEST(Access, ReachesEveryMappedFileThroughViews) {
  const Folder folder;
  write_lmdb(numbered(3), folder / "lmdb");
  write_csv(numbered(3), folder / "csv");
  write_idx(numbered(3), folder / "x", folder / "y");
  const Dataset data = concat({open(folder / "lmdb").reshape({3}), open(folder / "csv").slice(0, 2),
                               open_idx(folder / "x", folder / "y")});
  const auto mappings_flagged = [&](Access access, const std::string& flag) {
    const auto reader = source_of(data)->open(access);
    const std::string maps = contents_of("/proc/self/smaps");
    int count = 0;
    for (auto at = maps.find(flag); at != std::string::npos; at = maps.find(flag, at + 1)) ++count;
    return count;
  };
  EXPECT_EQ(mappings_flagged(Access::scattered, " rr "), 4);
  EXPECT_EQ(mappings_flagged(Access::in_order, " sr "), 4);
  EXPECT_EQ(mappings_flagged(Access::usual, " sr "), 4);  // the larger loader's advice stays
}

}  // namespace
}  // namespace stoker::test
