#include <numeric>

#include "gpu/support.hpp"

namespace stoker::test {
namespace {

class GpuGraph : public testing::Test {
 protected:
  [[nodiscard]] LoaderOptions on_gpu(LoaderOptions options) const {
    options.device = Device::cuda();
    options.stream = stream_.get();
    return options;
  }

  [[nodiscard]] auto graph_of(GraphLoader& loader) const {
    return capture(stream_.get(), [&] { loader.enqueue(stream_.get()); });
  }

  // Replays `graph` beside `reference`, and compares every field of every batch.
  void expect_in_step(const Schema& schema, const GraphLoader& loader, cudaGraphExec_t graph,
                      Loader& reference, std::int64_t steps) const {
    for (std::int64_t step = 0; step < steps; ++step) {
      check(cudaGraphLaunch(graph, stream_.get()));
      check(cudaStreamSynchronize(stream_.get()));
      const Batch expected = reference.next();
      for (const Field& field : schema) {
        ASSERT_EQ(loader[field.name].shape(), expected[field.name].shape());
        ASSERT_EQ(elements<char>(loader[field.name]), elements<char>(expected[field.name]))
            << field.name << " of step " << step;
      }
    }
    EXPECT_EQ(loader.save_state(), reference.save_state());
  }

  std::shared_ptr<CUstream_st> stream_ = make_stream();
  Dataset pictures_ = random_bits({"data", DType::u8, {3, 8, 8}}, 103);
  Transform augment_{.mean = {1, 2, 3}, .crop = {.pad = 2, .random = true}, .flip = true};
};

TEST_F(GpuGraph, ReplaysGiveTheCpusBatchesAcrossEpochsOnEveryShard) {
  for (const Order order : {Order::shuffle, Order::sequential, Order::random, Order::blocks}) {
    for (const LastBatch last : {LastBatch::drop, LastBatch::pad}) {
      for (const Shard shard : {Shard{}, Shard{0, 3}, Shard{2, 3}}) {
        const LoaderOptions options{.batch_size = 16,
                                    .order = order,
                                    .seed = 5,
                                    .last_batch = last,
                                    .transforms = {augment_, {.field = "label", .one_hot = 103}},
                                    .shard = shard,
                                    .block_size = 7};
        Loader reference(pictures_, options);
        GraphLoader loader(pictures_, on_gpu(options));
        expect_in_step(pictures_.schema(), loader, graph_of(loader).get(), reference,
                       3 * loader.steps_per_epoch());
        EXPECT_EQ(loader.position(), (Position{3, 0}));
      }
    }
  }
}

TEST_F(GpuGraph, DrawsByWeightAndShareAndReplacesBadRows) {
  const Dataset torn = numbered_samples(90, [](std::int64_t row) {
    if (row % 9 == 4) throw DataError("torn");
  });
  const Dataset mixed = mix({torn.slice(0, 10), torn.slice(10, 50), torn.slice(50, 90)}, {5, 2, 1});
  std::vector<double> weights(90);
  std::iota(weights.begin(), weights.end(), 0);
  for (const auto& [data, weighted] :
       {std::pair{torn, false}, {torn, true}, {mixed, false}, {mixed, true}}) {
    const LoaderOptions options{.batch_size = 16,
                                .seed = 5,
                                .last_batch = LastBatch::pad,
                                .shard = {1, 2},
                                .on_bad_row = OnBadRow::replace,
                                .weights = weighted ? weights : std::vector<double>{},
                                .epoch_size = weighted ? 70 : 0};
    Loader reference(data, options);
    GraphLoader loader(data, on_gpu(options));
    expect_in_step(data.schema(), loader, graph_of(loader).get(), reference,
                   3 * loader.steps_per_epoch());
    EXPECT_EQ(loader.bad_rows().size(), 10);
  }
}

TEST_F(GpuGraph, RefusesRowsThatItCouldNotReplaceOrAugment) {
  const auto making = [&](std::int64_t bad, LoaderOptions options) {
    options.batch_size = 4;
    const Dataset data = numbered_samples(8, [=](std::int64_t row) {
      if (row < bad) throw DataError("torn");
    });
    return [data, options = on_gpu(options)] { return GraphLoader(data, options); };
  };
  EXPECT_THAT(making(1, {}), fails_with<RowError>("torn"));
  EXPECT_THAT(making(3, {.on_bad_row = OnBadRow::replace, .max_bad_rows = 2}),
              fails_with<RowError>("`max_bad_rows`"));
  EXPECT_THAT(making(5, {.on_bad_row = OnBadRow::replace}), fails_with<RowError>("no good one"));
  const Dataset augmented = numbered(8).augment({}, [](const Sample&, Sample&, Random&) {});
  EXPECT_THAT([&] { return GraphLoader(augmented, on_gpu({.batch_size = 4})); },
              fails_with<OptionError>("augment"));
}

TEST_F(GpuGraph, ResumesFromALoadersStateAndBackWithoutANewCapture) {
  LoaderOptions options{.batch_size = 7, .last_batch = LastBatch::pad, .transforms = {augment_}};
  Loader earlier(pictures_, options);
  for (int step = 0; step < 20; ++step) EXPECT_EQ(earlier.next().size(), 7);

  options.batch_size = 10;
  options.shard = {1, 2};
  GraphLoader loader(pictures_, on_gpu(options));
  const auto graph = graph_of(loader);
  check(cudaGraphLaunch(graph.get(), stream_.get()));
  loader.load_state(earlier.save_state());
  EXPECT_EQ(loader.position(), (Position{1, 35}));
  Loader reference(pictures_, options);
  reference.load_state(loader.save_state());
  expect_in_step(pictures_.schema(), loader, graph.get(), reference, 12);

  GraphLoader moved = std::move(loader);
  moved.seek({7, 103});
  reference.seek({8, 0});
  expect_in_step(pictures_.schema(), moved, graph.get(), reference, 2);
}

// On a card this finds a counter that moves while some of a launch's blocks have yet to read it.
TEST_F(GpuGraph, EveryBlockAndLaunchOfAReplaySeesTheSameStep) {
  const std::int64_t batch_size = is_simulated() ? 600 : 300'000;
  const Dataset data = many_fields(11, 3 * batch_size);
  Loader reference(data, {.batch_size = batch_size});
  GraphLoader loader(data, on_gpu({.batch_size = batch_size}));
  expect_in_step(data.schema(), loader, graph_of(loader).get(), reference, 7);
}

TEST_F(GpuGraph, MayHoldSeveralStepsAndCopiesOfThem) {
  GraphLoader loader(numbered(6), on_gpu({.batch_size = 2, .order = Order::sequential}));
  const DeviceRows seen(4);
  const auto graph = capture(stream_.get(), [&] {
    for (const int place : {0, 2}) {
      loader.enqueue(stream_.get());
      loader["label"].copy_to(seen.get() + place);
    }
    EXPECT_THAT([&] { return loader.position(); }, fails_with<OptionError>("capturing"));
    EXPECT_THAT([&] { loader.seek({}); }, fails_with<OptionError>("capturing"));
  });
  for (int launch = 0; launch < 2; ++launch) check(cudaGraphLaunch(graph.get(), stream_.get()));
  EXPECT_EQ(seen.download(stream_.get()), (Rows{4, 5, 0, 1}));
}

TEST_F(GpuGraph, IsFollowedOnStreamsThatTheLoaderWasNotGiven) {
  GraphLoader loader(numbered(6),
                     {.batch_size = 2, .order = Order::sequential, .device = Device::cuda()});
  loader.enqueue(stream_.get());
  EXPECT_EQ(elements<std::int64_t>(loader["label"]), (Rows{0, 1}));
  const auto graph = graph_of(loader);
  const auto other = make_stream();
  for (int launch = 0; launch < 4; ++launch) check(cudaGraphLaunch(graph.get(), other.get()));
  EXPECT_EQ(loader.position(), (Position{1, 4}));
  check(cudaGraphLaunch(graph.get(), other.get()));  // for the destructor to wait for
}

TEST_F(GpuGraph, TakesOnlyTheRowsAndOneBatch) {
  const Plan plan = GraphLoader(numbered(6400), on_gpu({.batch_size = 64})).plan();
  EXPECT_EQ(plan.placement, Placement::resident);
  EXPECT_NEAR(static_cast<double>(plan.device_bytes), (6400 + 64) * 20, 256);
  EXPECT_EQ(plan.threads, 0);
}

TEST_F(GpuGraph, RefusesWhatAReplayCouldNotDeliver) {
  const auto making = [&](const Dataset& data, const LoaderOptions& options) {
    return [=] { return GraphLoader(data, options); };
  };
  EXPECT_THAT(making(numbered(8), {.batch_size = 4}), fails_with<OptionError>("is the CPU"));
  EXPECT_THAT(making(numbered_stream(8), on_gpu({.batch_size = 4})),
              fails_with<OptionError>("forwards only"));
  EXPECT_THAT(making(numbered(8), on_gpu({.batch_size = 4, .placement = Placement::streamed})),
              fails_with<OptionError>("`placement`"));
  EXPECT_THAT(making(numbered(8), on_gpu({.batch_size = 4, .shard = {0, 3}})),
              fails_with<OptionError>("last one of 8", "drop or pad"));
  EXPECT_THAT(making(numbered(800), on_gpu({.batch_size = 4, .memory = {.bytes = 9000}})),
              fails_with<OptionError>("Raise `memory`", "use a Loader"));
  EXPECT_THAT(making(numbered(8),
                     on_gpu({.batch_size = 4, .transforms = {{.field = "label", .one_hot = 6}}})),
              fails_with<DataError>("sample 6"));

  GraphLoader loader(numbered(8), on_gpu({.batch_size = 4}));
  EXPECT_THAT([&] { loader.seek({1, 3}); }, fails_with<OptionError>("from sample 3"));
  EXPECT_THAT([&] { loader.seek({-1, 0}); }, fails_with<OptionError>("no sample"));
  EXPECT_THAT([&] { loader.load_state(Loader(numbered(9), {.batch_size = 1}).save_state()); },
              fails_with<DataError>("rows"));
  EXPECT_THAT([&] { return loader["lable"].dtype(); }, fails_with<OptionError>("lable"));
  EXPECT_EQ(loader.position(), Position{});
}

}  // namespace
}  // namespace stoker::test
