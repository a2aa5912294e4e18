#include <future>

#include "support/samples.hpp"

namespace stoker::test {
namespace {

template <class Held>
concept Indexable = requires(Held&& batch) {
  std::forward<Held>(batch)["data"];
};
static_assert(Indexable<Batch&> && !Indexable<Batch>);

TEST(Leases, SurviveSeeksTheLoaderAndTheData) {
  std::vector<Batch> held;
  for (const int threads : {0, 2}) {
    Loader loader(numbered(4), {.batch_size = 4, .order = Order::sequential, .threads = threads});
    const std::size_t before = loader.plan().device_bytes;
    for (int i = 0; i < 20; ++i) {
      held.push_back(loader.next());
      if (i % 3 == 0) loader.seek({0, 0});
    }
    EXPECT_GT(loader.plan().device_bytes, before);
  }
  for (const Batch& batch : held) EXPECT_EQ(checked_rows(batch), rows_below(4));
}

TEST(Leases, PastTheLimitAreAnErrorThatReleasingCures) {
  Loader loader(numbered(4), {.batch_size = 4, .memory = {.bytes = 5000}, .threads = 1});
  std::vector<Batch> held;
  EXPECT_THAT(
      [&] {
        while (held.size() < 100) held.push_back(loader.next());
      },
      fails_with<DeviceError>("Release batches", "5000"));
  EXPECT_LE(loader.plan().device_bytes, 5000);
  held.pop_back();
  EXPECT_EQ(epoch_rows(loader).size(), 4);
}

TEST(Leases, KeptNowAndThenHoldLittleMoreThanThemselves) {
  Loader loader(random_bits({"data", DType::u8, {1024}}, 4096), {.batch_size = 4, .threads = 1});
  std::vector<Batch> kept;
  for (int step = 0; step < 200 * 256; ++step) {
    Batch batch = loader.next();
    if (step % 256 == 0) kept.push_back(std::move(batch));
  }
  EXPECT_LT(loader.plan().device_bytes, 25'000'000);
  for (const Batch& batch : kept) ASSERT_EQ(elements<std::int64_t>(batch["label"]), batch.rows());
}

TEST(Leases, EndWithTheirLastOwner) {
  Loader loader(numbered(50), {.batch_size = 50});
  const std::shared_ptr<const Batch> shared = loader.next().share();
  const Rows rows = checked_rows(*shared);
  const std::size_t bytes = loader.plan().device_bytes;
  for (int i = 0; i < 20; ++i) EXPECT_NE(checked_rows(*loader.next().share()), rows);
  EXPECT_EQ(checked_rows(*shared), rows);
  EXPECT_EQ(loader.plan().device_bytes, bytes);
}

TEST(Leases, MayEndOnOtherThreads) {
  Loader loader(numbered_source(8), {.batch_size = 8, .threads = 2});
  std::vector<std::future<Rows>> checks(100);
  for (std::future<Rows>& check : checks) {
    check = std::async(
        std::launch::async,
        // NOLINTNEXTLINE(performance-unnecessary-value-param): ends the lease on that thread
        [](Batch batch) { return checked_rows(batch); }, loader.next());
  }
  for (std::future<Rows>& check : checks) EXPECT_EQ(check.get().size(), 8);
}

TEST(Leases, MayBeUsedOnSeveralThreadsAtOnce) {
  Loader loader(numbered(8), {.batch_size = 8});
  const Batch batch = loader.next();
  const auto use = [shared = batch.share()] {
    for (int i = 0; i < 100'000; ++i) shared->use_on({});
    return checked_rows(*shared);
  };
  std::future<Rows> other = std::async(std::launch::async, use);
  const Rows here = use();
  EXPECT_EQ(other.get(), here);
}

}  // namespace
}  // namespace stoker::test
