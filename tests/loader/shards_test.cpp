#include <cstdlib>
#include <map>

#include "support/samples.hpp"

namespace stoker::test {
namespace {

// All ranks of one job.
class Job {
 public:
  Job(const Dataset& data, LoaderOptions options, int world_size) {
    for (int rank = 0; rank < world_size; ++rank) {
      options.shard = {rank, world_size};
      ranks_.emplace_back(data, options);
    }
  }

  [[nodiscard]] bool in_first_epoch() const { return ranks_[0].position().epoch == 0; }
  [[nodiscard]] std::string state() const { return ranks_.back().save_state(); }

  void load(const std::string& state) {
    for (Loader& loader : ranks_) loader.load_state(state);
  }

  // Adds the rows of one step that are not padding.
  void step(Rows& seen) {
    for (Loader& loader : ranks_) {
      const Batch batch = loader.next();
      const Rows rows = checked_rows(batch);
      seen.insert(seen.end(), rows.begin(), rows.begin() + batch.valid());
    }
    for (const Loader& loader : ranks_) ASSERT_EQ(loader.position(), ranks_[0].position());
  }

 private:
  std::vector<Loader> ranks_;
};

// Saves after every step, and finishes the epoch from there as a job of another shape.
void check_every_save_point(const Dataset& data, std::int64_t size, const LoaderOptions& options,
                            int world_size) {
  LoaderOptions other = options;
  other.batch_size = 1;
  Loader alone(data, other);
  const Rows whole = epoch_rows(alone);
  if (options.order != Order::random) {
    Rows sorted = whole;
    std::ranges::sort(sorted);
    ASSERT_EQ(sorted, rows_below(size));
  }

  const bool drops = options.last_batch == LastBatch::drop;
  const std::int64_t stride = options.batch_size * world_size;
  if (drops && size < stride) return;
  other.batch_size = drops ? 1 : 2;
  Job job(data, options, world_size);
  Job resumed(data, other, drops ? 1 : world_size % 3 + 1);
  Rows seen;
  while (job.in_first_epoch()) {
    Rows completed = seen;
    for (resumed.load(job.state()); resumed.in_first_epoch();) resumed.step(completed);
    ASSERT_EQ(completed, whole);
    job.step(seen);
  }
  ASSERT_EQ(seen, Rows(whole.begin(), whole.end() - (drops ? size % stride : 0)));
}

TEST(Shards, DeliverEachSampleOnceAcrossAnySaveAndAnyChangeOfShape) {
  for (const std::int64_t size : {1, 2, 7, 12, 25}) {
    for (const Order order : {Order::shuffle, Order::sequential, Order::random, Order::blocks}) {
      for (const LastBatch last : {LastBatch::keep, LastBatch::drop, LastBatch::pad}) {
        for (const std::int64_t batch_size : {1, 3, 4}) {
          for (const int world_size : {1, 2, 4, 9}) {
            SCOPED_TRACE(testing::Message()
                         << size << " rows, order " << int(order) << ", last " << int(last) << ", "
                         << world_size << "x" << batch_size);
            const LoaderOptions options{.batch_size = batch_size,
                                        .order = order,
                                        .seed = 5,
                                        .last_batch = last,
                                        .threads = 0,
                                        .shuffle_window = 5,
                                        .block_size = 3};
            check_every_save_point(numbered(size), size, options, world_size);
            if (order > Order::sequential) continue;
            check_every_save_point(numbered_stream(size), size, options, world_size);
          }
        }
      }
    }
  }
}

TEST(Shards, SavedOnFourRanksContinueOnTwoOrEight) {
  const Dataset data = numbered_source(1000);
  Job job(data, {.batch_size = 10}, 4);
  Rows before;
  for (int step = 0; step < 7; ++step) job.step(before);
  for (const int world_size : {2, 8}) {
    Rows seen = before;
    Job resumed(data, {.batch_size = 16, .threads = 1}, world_size);
    for (resumed.load(job.state()); resumed.in_first_epoch();) resumed.step(seen);
    std::ranges::sort(seen);
    EXPECT_EQ(seen, rows_below(1000));
  }
}

TEST(Shards, SeeTheAugmentationOfOneBigBatch) {
  const Dataset data = random_bits({"data", DType::u8, {8, 8}}, 6);
  const auto first_batch = [&](std::int64_t batch_size, Shard shard) {
    const Batch batch = Loader(data, {.batch_size = batch_size,
                                      .transforms = {{.crop = {4, 4, 1, true}, .flip = true}},
                                      .shard = shard})
                            .next();
    const std::vector<char> bytes = elements<char>(batch["data"]);
    return std::string(bytes.begin(), bytes.end());
  };
  EXPECT_EQ(first_batch(3, {0, 2}) + first_batch(3, {1, 2}), first_batch(6, {}));
}

}  // namespace
}  // namespace stoker::test
