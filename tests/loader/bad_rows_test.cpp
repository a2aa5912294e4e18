#include <atomic>
#include <fstream>
#include <set>

#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

using IsBad = std::function<bool(std::int64_t)>;

Rows rows_of_errors(const std::vector<RowError>& errors) {
  Rows rows;
  for (const RowError& error : errors) rows.push_back(error.row());
  return rows;
}

Rows rows_where(std::int64_t size, const IsBad& wanted) {
  Rows rows = rows_below(size);
  std::erase_if(rows, std::not_fn(wanted));
  return rows;
}

OnRead failing_where(const IsBad& is_bad) {
  return [=](std::int64_t row) {
    if (is_bad(row)) throw DataError("torn");
  };
}

LoaderOptions replacing(LoaderOptions options) {
  options.on_bad_row = OnBadRow::replace;
  options.shuffle_window = 50;
  return options;
}

class BadRows : public testing::Test {
 protected:
  // `numbered` data from every kind of source that can have a bad row.
  std::vector<Dataset> every_kind(std::int64_t size, const IsBad& is_bad) {
    const std::string name = std::to_string(files_++);
    const auto text = folder_.write(name + ".csv", numbered_csv(size, is_bad));
    const OnRead check = failing_where(is_bad);
    const auto check_label = [=](const Sample& in, Sample& /*out*/) {
      check(in.get<std::int64_t>("label")[0]);
    };
    std::vector<Dataset> kinds{open_csv(text),
                               stream_csv(text),
                               stream_csv(text).cache(),
                               numbered_source(size, check),
                               numbered_samples(size, check),
                               numbered_stream(size, check),
                               numbered(size).map({}, check_label),
                               numbered_stream(size).map({}, check_label)};
    if (!is_bad(0)) kinds.push_back(damaged_lmdb(folder_ / name, size, is_bad));
    return kinds;
  }

  // The field that holds a bad record's first float is made to claim more bytes than there are.
  static Dataset damaged_lmdb(const std::filesystem::path& path, std::int64_t size,
                              const IsBad& is_bad) {
    write_lmdb(numbered(size), path);
    std::string bytes = contents_of(path / "data.mdb");
    for (const std::int64_t row : rows_where(size, is_bad)) {
      const std::string digits = std::to_string(row);
      const std::string key = std::string(8 - digits.size(), '0') + digits + '\x08';
      bytes.replace(bytes.find(key) + 8, 2, "\x22\x7f");
    }
    std::ofstream(path / "data.mdb", std::ios::binary) << bytes;
    return open_lmdb(path).reshape({3});
  }

  Folder folder_;

 private:
  int files_ = 0;
};

bool one_in_a_hundred(std::int64_t row) { return row % 100 == 37; }

TEST_F(BadRows, OneInAHundredCostNoGoodRowAndNoStep) {
  for (const Dataset& data : every_kind(2000, one_in_a_hundred)) {
    SCOPED_TRACE(data.describe());
    std::multiset<std::int64_t> delivered;
    std::set<std::int64_t> replaced;
    for (int rank = 0; rank < 3; ++rank) {
      Loader loader(data, replacing({.batch_size = 32, .threads = rank, .shard = {rank, 3}}));
      const Rows rows = epoch_rows(loader);
      delivered.insert(rows.begin(), rows.end());
      EXPECT_EQ(loader.stats().batches, 21);
      for (const RowError& error : loader.bad_rows()) replaced.insert(error.row());
    }
    EXPECT_EQ(delivered.size(), 2000);
    EXPECT_THAT(std::set(delivered.begin(), delivered.end()),
                testing::ElementsAreArray(rows_where(2000, std::not_fn(one_in_a_hundred))));
    EXPECT_THAT(replaced, testing::ElementsAreArray(rows_where(2000, one_in_a_hundred)));
  }
}

TEST_F(BadRows, ThrowTheirNumberUnlessReplaced) {
  for (const Dataset& data : every_kind(100, one_in_a_hundred)) {
    Loader loader(data, {.batch_size = 30, .order = Order::sequential});
    EXPECT_EQ(checked_rows(loader.next()), rows_below(30));
    EXPECT_THAT([&] { return loader.next(); },
                testing::Throws<RowError>(testing::Property(&RowError::row, 37)));
    EXPECT_THAT(loader.bad_rows(), testing::IsEmpty());
  }
}

TEST_F(BadRows, CanBeLeftOutAndCounted) {
  for (const Dataset& data : every_kind(700, one_in_a_hundred)) {
    Rows left_out;
    const Dataset good =
        data.without_bad_rows([&](const RowError& error) { left_out.push_back(error.row()); });
    const Dataset all = good.cache();
    EXPECT_EQ(left_out, rows_where(700, one_in_a_hundred));
    const Values labels = values_of(all, "label");
    EXPECT_EQ(Rows(labels.begin(), labels.end()), rows_where(700, std::not_fn(one_in_a_hundred)));
  }
}

TEST_F(BadRows, MayComeFirstAndLast) {
  const auto is_bad = [](std::int64_t row) { return row < 2 || row > 297; };
  for (const Dataset& data : every_kind(300, is_bad)) {
    Loader loader(data, replacing({.batch_size = 7, .order = Order::sequential}));
    const Rows rows = epoch_rows(loader);
    EXPECT_EQ(rows.size(), 300);
    EXPECT_THAT(rows, testing::Each(testing::Not(testing::Truly(is_bad))));
    EXPECT_EQ(rows_of_errors(loader.bad_rows()), (Rows{0, 1, 298, 299}));
  }
}

TEST_F(BadRows, MayNotBeTheRecordThatSetsAnLmdbsFormat) {
  EXPECT_THAT([&] { return damaged_lmdb(folder_ / "a", 9, [](auto row) { return row == 0; }); },
              fails_with<DataError>("key \"00000000\"", "`key_filter`"));
}

TEST_F(BadRows, KeepTheirPlacesAmongOtherParts) {
  const auto kinds = every_kind(300, one_in_a_hundred);
  const Dataset data = concat({numbered(300), kinds.back(), kinds[2]});
  Loader loader(data, replacing({.batch_size = 200}));
  for (const Batch& batch : loader.epoch()) {
    Rows labels = batch.rows();
    for (std::int64_t& row : labels) row %= 300;
    EXPECT_EQ(elements<std::int64_t>(batch["label"]), labels);
  }
  EXPECT_EQ(rows_of_errors(loader.bad_rows()), (Rows{337, 437, 537, 637, 737, 837}));
}

TEST_F(BadRows, AreBoundedByDistinctRowsThatWereDelivered) {
  for (const Dataset& data : every_kind(300, one_in_a_hundred)) {
    Loader enough(data, replacing({.batch_size = 50, .max_bad_rows = 3}));
    for (int epoch = 0; epoch < 3; ++epoch) EXPECT_EQ(epoch_rows(enough).size(), 300);

    Loader loader(
        data,
        replacing(
            {.batch_size = 100, .order = Order::sequential, .threads = 2, .max_bad_rows = 2}));
    for (int step = 0; step < 2; ++step) EXPECT_EQ(loader.next().size(), 100);
    for (int again = 0; again < 2; ++again) {
      EXPECT_THAT([&] { return loader.next(); },
                  fails_with<RowError>("more than 2 rows", "`max_bad_rows`"));
    }
    EXPECT_EQ(loader.position(), (Position{0, 200}));
    EXPECT_EQ(rows_of_errors(loader.bad_rows()), (Rows{37, 137}));
  }
}

TEST_F(BadRows, KeepTheirPlaceAndCause) {
  Loader loader(every_kind(100, one_in_a_hundred)[0].slice(30, 50), replacing({.batch_size = 20}));
  EXPECT_EQ(loader.next().size(), 20);
  ASSERT_EQ(rows_of_errors(loader.bad_rows()), Rows{7});
  EXPECT_THAT(loader.bad_rows()[0].what(), testing::HasSubstr("0.csv\", line 39"));
}

TEST_F(BadRows, WithNoGoodOneAreAnError) {
  const OnRead all = failing_where([](std::int64_t /*row*/) { return true; });
  for (const Dataset& data : {numbered_samples(9, all), numbered_stream(9, all)}) {
    Loader loader(data, replacing({.batch_size = 3}));
    EXPECT_THAT([&] { return loader.next(); }, fails_with<RowError>("no good one", "torn"));
  }
}

TEST_F(BadRows, AreReadOnlyOnce) {
  std::atomic<int> failures = 0;
  const Dataset data = numbered_samples(500, [&](std::int64_t row) {
    if (one_in_a_hundred(row)) throw DataError("torn " + std::to_string(++failures));
  });
  Loader loader(data, replacing({.batch_size = 50, .threads = 0}));
  for (int epoch = 0; epoch < 3; ++epoch) EXPECT_EQ(epoch_rows(loader).size(), 500);
  EXPECT_EQ(failures, 5);
}

TEST_F(BadRows, IncludeALabelThatOneHotCannotHold) {
  for (const Placement placement : {Placement::streamed, Placement::resident}) {
    Loader loader(numbered(10), replacing({.batch_size = 10,
                                           .transforms = {{.field = "label", .one_hot = 9}},
                                           .placement = placement}));
    EXPECT_THAT(loader.next().rows(), testing::Each(testing::Lt(9)));
    EXPECT_EQ(rows_of_errors(loader.bad_rows()), Rows{9});
  }
}

TEST_F(BadRows, AreNotWhatFailsForOtherReasons) {
  const OnRead broken = [](std::int64_t row) {
    if (row == 4) throw std::runtime_error("the disk is on fire");
  };
  for (const Dataset& data :
       {numbered_source(9, broken), numbered_samples(9, broken), numbered_stream(9, broken),
        zip(numbered_stream(9), numbered_stream(4).rename("data", "x").select({"x"}))}) {
    Loader loader(data, replacing({.batch_size = 9}));
    EXPECT_THROW(static_cast<void>(loader.next()), std::runtime_error);
    EXPECT_THAT(loader.bad_rows(), testing::IsEmpty());
    EXPECT_THROW(values_of(data.without_bad_rows()), std::runtime_error);
  }
}

TEST_F(BadRows, DoNotHideAStreamThatFailsForEver) {
  const OnRead stuck = failing_where([](std::int64_t row) { return row >= 4; });
  EXPECT_THAT([&] { return numbered_stream(INT64_MAX, stuck).without_bad_rows().cache(); },
              fails_with<DataError>("torn"));
}

TEST_F(BadRows, DoNotHideAFileThatHasChanged) {
  const auto path = folder_.write("a.csv", numbered_csv(50, one_in_a_hundred));
  const Dataset data = open_csv(path);
  std::ofstream(path) << std::string(2000, 'x');
  EXPECT_THAT([&] { return Loader(data, replacing({.batch_size = 9})).next(); },
              fails_with<DataError>("changed"));
  EXPECT_THAT([&] { return data.without_bad_rows(); }, fails_with<DataError>("changed"));
}

TEST_F(BadRows, AreNotAFileThatFailsInsideOwnCode) {
  const OnRead opens = [&](std::int64_t row) {
    if (row == 4) static_cast<void>(open(folder_ / "gone.npy"));
  };
  for (const Dataset& data :
       {numbered_source(9, opens), numbered_samples(9, opens), numbered_stream(9, opens)}) {
    EXPECT_THAT([&] { return Loader(data, replacing({.batch_size = 9})).next(); },
                fails_with<DataError>("gone.npy"));
    EXPECT_THAT([&] { return values_of(data.without_bad_rows()); },
                fails_with<DataError>("gone.npy"));
  }
}

TEST_F(BadRows, OfACacheOutlastTheirFile) {
  const auto path = folder_.write("a.csv", numbered_csv(9, one_in_a_hundred));
  const Dataset data = open_csv(path).cache().map({}, [](const Sample& in, Sample& /*out*/) {
    if (in.get<std::int64_t>("label")[0] == 4) throw DataError("torn");
  });
  std::ofstream(path) << "something else";
  EXPECT_EQ(data.without_bad_rows().size(), 8);
  EXPECT_THAT([&] { return data.read(4); }, fails_with<RowError>("a.csv", "sample 4: torn"));
}

TEST_F(BadRows, ByChanceGetAStandInWithOtherLuck) {
  const Dataset data = numbered(100).augment({}, [](const Sample&, Sample&, Random& random) {
    if (random.below(10) == 0) throw DataError("unlucky");
  });
  Loader loader(data, replacing({.batch_size = 10}));
  EXPECT_EQ(epoch_rows(loader).size(), 100);
  EXPECT_THAT(loader.bad_rows(), testing::Not(testing::IsEmpty()));
  EXPECT_THAT([&] { return data.without_bad_rows(); }, fails_with<OptionError>("before augment"));
  EXPECT_THAT([&] { return balanced_weights(data); }, fails_with<OptionError>("before augment"));
}

TEST_F(BadRows, ThatAreAllThereIsAreNotLeftOut) {
  const OnRead all = failing_where([](std::int64_t /*row*/) { return true; });
  for (const Dataset& data : {numbered_samples(9, all), numbered_stream(9, all)}) {
    EXPECT_THAT([&] { return values_of(data.without_bad_rows()); },
                fails_with<DataError>("all 9 rows are bad", "torn"));
  }
}

TEST_F(BadRows, ThatWereLeftOutCannotShiftAZipOrAResume) {
  for (const auto make : {numbered_samples, numbered_stream}) {
    const auto without = [&](std::int64_t bad) {
      return make(9, failing_where([=](auto row) { return row == bad; })).without_bad_rows();
    };
    const Dataset good = without(1);
    EXPECT_THAT([&] { return zip(good.select({"data"}), without(7).select({"label"})); },
                fails_with<OptionError>("Zip first"));
    EXPECT_EQ(values_of(zip(good.select({"data"}), good.select({"label"})), "label").size(), 8);
  }
  const LoaderOptions options = replacing({.batch_size = 3});
  const std::string state = Loader(numbered_stream(9), options).save_state();
  EXPECT_THAT([&] { Loader(numbered_stream(9).without_bad_rows(), options).load_state(state); },
              fails_with<DataError>("selection", "without_bad_rows"));
}

// Worked out from docs/reference/order.md alone.
TEST_F(BadRows, HaveTheSameStandInsInEveryRelease) {
  const Dataset data = numbered_samples(1000, failing_where([](auto row) { return row % 2 == 0; }));
  Loader loader(data, replacing({.batch_size = 8, .order = Order::sequential, .seed = 7}));
  loader.seek({2, 0});
  EXPECT_EQ(loader.next().rows(), (Rows{619, 1, 131, 3, 807, 5, 877, 7}));
}

}  // namespace
}  // namespace stoker::test
