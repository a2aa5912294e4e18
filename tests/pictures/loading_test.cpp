#include "support/pictures.hpp"

namespace stoker::test {
namespace {

using PictureBytes = std::vector<std::uint8_t>;

class Pictures : public testing::Test {
 protected:
  static Dataset as_array(const std::vector<TestPicture>& pictures) {
    PictureBytes all;
    Rows labels;
    for (const TestPicture& picture : pictures) {
      all.insert(all.end(), picture.planes.begin(), picture.planes.end());
      labels.push_back(std::ssize(labels) % 2);
    }
    const TestPicture& first = pictures[0];
    return from_arrays({Array::own("data", all, {first.channels, first.height, first.width}),
                        Array::own("label", labels)});
  }

  static PictureBytes first_batch(const Dataset& data, const std::vector<Transform>& transforms,
                                  const std::string& field = "data") {
    Loader loader(
        data, {.batch_size = data.size(), .order = Order::sequential, .transforms = transforms});
    const Batch batch = loader.next();
    return elements<std::uint8_t>(batch[field]);
  }

  Folder folder_;
  std::vector<TestPicture> pictures_ = some_pictures(12);
  Dataset data_ = as_class_folders(folder_, "any", pictures_);
  Transform training_{.flip = true, .resize = {.height = 16, .width = 18, .random = true}};
};

TEST_F(Pictures, KeepTheirOwnSizes) {
  EXPECT_EQ(data_.schema()[0], (Field{"data", DType::u8, {3, kVariable, kVariable}}));
  EXPECT_THAT(data_.class_names(), testing::ElementsAre("a", "b"));
  for (const Dataset& data :
       {data_, data_.cache(), concat({data_.slice(0, 3), data_.slice(3, 12)})}) {
    for (std::int64_t row = 0; const TestPicture& picture : pictures_) {
      const Sample sample = data.read(row);
      EXPECT_EQ(sample.shape("data"), (Shape{3, picture.height, picture.width}));
      EXPECT_THAT(sample.get<std::uint8_t>("data"), testing::ElementsAreArray(picture.planes));
      EXPECT_EQ(sample.get<std::int64_t>("label")[0], row++ % 2);
    }
  }
}

TEST_F(Pictures, OfOneSizeGiveTheBatchesOfAnArray) {
  const auto same = some_pictures(9, true);
  const Dataset files = as_class_folders(folder_, "same", same);
  std::vector<Transform> transforms{{}, {.crop = {.pad = 3, .random = true}, .flip = true}};
  for (const auto& [field, transform] : resize_cases()) {
    if (field.shape == Shape{3, 37, 45}) transforms.push_back(transform);
  }
  for (const Transform& transform : transforms) {
    const LoaderOptions options{.batch_size = 4, .seed = 3, .transforms = {transform}};
    EXPECT_EQ(delivered_bytes(files, options), delivered_bytes(as_array(same), options));
  }
}

TEST_F(Pictures, DependOnNeitherThreadsNorCaching) {
  for (const Transform& transform : {training_, {.crop = {12, 12}, .resize = {.short_side = 14}}}) {
    LoaderOptions options{.batch_size = 5, .transforms = {transform}, .threads = 0};
    const std::string expected = delivered_bytes(data_, options);
    EXPECT_NE(expected.substr(0, expected.size() / 2), expected.substr(expected.size() / 2));
    options.threads = 3;
    EXPECT_EQ(delivered_bytes(data_, options), expected);
    EXPECT_EQ(delivered_bytes(data_.cache(), options), expected);
  }
}

TEST_F(Pictures, ResumeOnAnyNumberOfRanks) {
  Loader whole(data_, {.batch_size = 4, .transforms = {training_}});
  static_cast<void>(whole.next());
  const std::string state = whole.save_state();
  PictureBytes joined;
  for (const int rank : {0, 1}) {
    Loader half(data_, {.batch_size = 2, .transforms = {training_}, .shard = {rank, 2}});
    half.load_state(state);
    const Batch batch = half.next();
    std::ranges::copy(elements<std::uint8_t>(batch["data"]), std::back_inserter(joined));
  }
  const Batch batch = whole.next();
  EXPECT_EQ(elements<std::uint8_t>(batch["data"]), joined);
}

TEST_F(Pictures, ResizeAlikeInAViewAndInATransform) {
  const Resize fixed{.height = 9, .width = 31, .filter = Filter::bicubic};
  EXPECT_EQ(first_batch(data_.resize(fixed), {}), first_batch(data_, {{.resize = fixed}}));
  const Dataset smaller = data_.resize({.short_side = 14});
  const Sample first = smaller.read(0);
  EXPECT_EQ(first.shape("data"), (Shape{3, 14, 49}));
  const PictureBytes expected =
      first_batch(data_, {{.crop = {12, 12}, .resize = {.short_side = 14}}});
  EXPECT_EQ(first_batch(smaller, {{.crop = {12, 12}}}), expected);
  EXPECT_EQ(first_batch(smaller.cache(), {{.crop = {12, 12}}}), expected);
  EXPECT_THAT([&] { return smaller.resize({.short_side = 30}).read(0); },
              fails_with<OptionError>("twice", "cache"));
  EXPECT_EQ(first_batch(smaller, {training_}), first_batch(smaller.cache(), {training_}));
}

TEST_F(Pictures, AMaskFollowsItsPictureInEachView) {
  std::vector<TestPicture> masks = pictures_;
  for (TestPicture& mask : masks) {
    mask.channels = 1;
    mask.planes.resize(mask.height * mask.width);
  }
  const Dataset both =
      zip(data_, as_class_folders(folder_, "masks", masks, {.pixels = Pixels::stored})
                     .select({"data"})
                     .rename("data", "mask"));
  std::vector<Transform> transforms;
  for (const char* name : {"data 1", "mask 1", "data 2", "mask 2"}) {
    Transform& view = transforms.emplace_back(training_);
    view.field = std::string(name, 4);
    view.output = name;
    view.crop = {10, 10, 1, true};
    view.resize.filter = Filter::nearest;
  }
  for (const Dataset& data :
       {both, both.resize({.height = 30, .width = 30, .filter = Filter::nearest})
                  .resize({.height = 30, .width = 30, .filter = Filter::nearest}, "mask")}) {
    for (const std::string view : {"1", "2"}) {
      const PictureBytes colour = first_batch(data, transforms, "data " + view);
      const PictureBytes mask = first_batch(data, transforms, "mask " + view);
      ASSERT_EQ(mask.size(), 1200);
      for (std::size_t i = 0; i < mask.size(); ++i) {
        ASSERT_EQ(mask[i], colour[i / 100 * 300 + i % 100]);
      }
    }
    EXPECT_NE(first_batch(data, transforms, "data 1"), first_batch(data, transforms, "data 2"));
    transforms.push_back({.field = "label", .one_hot = 2});
    EXPECT_EQ(first_batch(data, transforms, "label").size(), 12 * 2 * sizeof(float));
    transforms.pop_back();
  }
}

TEST_F(Pictures, AMaskIsNeitherBlendedNorLeftBehind) {
  std::vector<TestPicture> masks = pictures_;
  for (TestPicture& mask : masks) {
    mask = TestPicture::noise(1, mask.height, mask.width, 0);
    for (std::uint8_t& value : mask.planes) value &= 16;
  }
  std::swap(masks[5].height, masks[5].width);
  const Dataset alone =
      as_class_folders(folder_, "masks", masks, {.pixels = Pixels::stored}).select({"data"});
  const auto keeps_classes = testing::Each(testing::AnyOf(0, 16));
  EXPECT_THAT(first_batch(alone.cache(), {training_}), keeps_classes);
  EXPECT_THAT(values_of(alone.resize({.height = 9, .width = 9, .filter = Filter::bilinear})),
              testing::Not(keeps_classes));

  const Dataset both = zip(data_.select({"data"}), alone);
  Transform follow = training_;
  follow.field = "label";
  EXPECT_THAT([&] { return first_batch(both, {training_}); },
              fails_with<OptionError>("leave \"label\" behind"));
  EXPECT_THAT(
      [&] {
        return first_batch(both, {training_, follow});
      },
      fails_with<RowError>("1005.ppm", "54x57 and its mask 57x54"));
  const Dataset fixed =
      both.resize({.height = 30, .width = 30}).resize({.height = 30, .width = 30}, "label");
  EXPECT_THAT(first_batch(fixed, {training_, follow}, "label"), keeps_classes);
}

TEST_F(Pictures, ViewsNeedNamesOfTheirOwn) {
  EXPECT_THAT(
      [&] {
        return first_batch(data_, {training_, training_});
      },
      fails_with<OptionError>("two", "`output`"));
  EXPECT_THAT([&] { return first_batch(numbered(2), {{.output = "label"}}); },
              fails_with<OptionError>("two that deliver \"label\""));
  Loader loader(numbered_stream(3), {.batch_size = 3,
                                     .order = Order::sequential,
                                     .transforms = {{}, {.scale = {2}, .output = "twice"}}});
  const Batch batch = loader.next();
  EXPECT_EQ(checked_rows(batch), (Rows{0, 1, 2}));
  EXPECT_EQ(elements<float>(batch["twice"])[8], 44);
}

TEST_F(Pictures, OfSeveralSizesNeedAResize) {
  const auto loading = [&](const Transform& transform, Placement placement = Placement::automatic) {
    return [this, transform, placement] {
      return Loader(data_, {.batch_size = 12,
                            .order = Order::sequential,
                            .transforms = {transform},
                            .placement = placement})
          .next()
          .size();
    };
  };
  EXPECT_THAT(loading({}), fails_with<OptionError>("1001.ppm", "37x47", "20x70", "`resize`"));
  EXPECT_THAT(loading({.resize = {.short_side = 9}}), fails_with<OptionError>("`crop`"));
  EXPECT_THAT(loading({.crop = {21, 21}}), fails_with<RowError>("1000.ppm", "does not fit 20x70"));
  EXPECT_THAT(loading(training_, Placement::resident), fails_with<OptionError>("Dataset::resize"));
  EXPECT_THAT([&] { return data_.cast(DType::f32); }, fails_with<OptionError>("3x?x?", "`resize`"));
  EXPECT_THAT([&] { write_npz(data_, folder_ / "npz"); }, fails_with<OptionError>("`resize`"));
}

TEST_F(Pictures, ADamagedOneIsABadRowThatNamesItsFile) {
  folder_.write("any/b/1003.ppm", pictures_[3].as_pnm().substr(0, 100));
  const auto named = fails_with<RowError>("any/b/1003.ppm", "truncated");
  EXPECT_THAT([&] { return data_.read(3); }, named);
  EXPECT_THAT([&] { return data_.cache().read(3); }, named);
  EXPECT_THAT([&] { return first_batch(data_, {training_}); }, named);
  EXPECT_THAT([&] { write_lmdb(data_, folder_ / "lmdb"); }, named);
  EXPECT_EQ(data_.without_bad_rows().size(), 11);
  EXPECT_EQ(balanced_weights(data_).size(), 12);  // which decodes none

  Loader loader(data_,
                {.batch_size = 12, .transforms = {training_}, .on_bad_row = OnBadRow::replace});
  EXPECT_THAT(loader.next().rows(), testing::Not(testing::Contains(3)));
  EXPECT_EQ(loader.bad_rows().at(0).row(), 3);

  std::filesystem::remove(folder_ / "any/b/1003.ppm");
  EXPECT_EQ(data_.without_bad_rows().size(), 11);
  std::filesystem::remove_all(folder_ / "any");
  EXPECT_THAT([&] { return data_.without_bad_rows(); }, fails_with<DataError>("cannot open"));
}

TEST_F(Pictures, AreDecodedForAMapOnlyIfItAsks) {
  const Dataset heights =
      data_.map({{"height", DType::i64, {}}}, [](const Sample& in, Sample& out) {
        out.set<std::int64_t>("height")[0] =
            in.get<std::int64_t>("label")[0] == 0 ? in.shape("data")[1] : -1;
      });
  const PictureBytes expected = first_batch(data_, {training_});
  EXPECT_EQ(first_batch(heights, {training_}), expected);
  folder_.write("any/b/1001.ppm", "never read");
  EXPECT_EQ(values_of(heights.slice(0, 3).select({"height"}), "height"), (Values{20, -1, 54}));
}

TEST_F(Pictures, ThatOwnCodeSetsAreAsThoseOfFiles) {
  struct Copies : SampleSource {
    explicit Copies(Dataset of) : files(std::move(of)) {}
    const Schema& schema() const override { return files.schema(); }
    std::int64_t size() const override { return files.size(); }
    void read(std::int64_t row, Sample& out) const override { out = files.read(row); }
    Dataset files;
  };
  const auto invert = [](const Sample& in, Sample& out) {
    out.set<std::uint8_t>("data", {3, 1, 2})[0] = 9;
    const auto room = out.set<std::uint8_t>("data", in.shape("data"));
    EXPECT_EQ(room[0], 0);
    std::ranges::transform(in.get<std::uint8_t>("data"), room.begin(), [](std::uint8_t value) {
      return static_cast<std::uint8_t>(255 - value);
    });
  };
  const Schema picture{data_.schema()[0]};
  const Dataset own = std::make_shared<Copies>(data_);
  const LoaderOptions options{.batch_size = 5, .transforms = {training_}, .threads = 3};
  const Resize smaller{.short_side = 19};
  for (const Dataset& data : {own, own.cache(), own.without_bad_rows(),
                              data_.map(picture, invert).map(picture, invert)}) {
    EXPECT_EQ(delivered_bytes(data, options), delivered_bytes(data_, options));
    EXPECT_EQ(delivered_bytes(data.resize(smaller), options),
              delivered_bytes(data_.resize(smaller), options));
    EXPECT_EQ(standardize(data).mean, standardize(data_).mean);
  }
}

TEST_F(Pictures, ThatOwnCodeSetsNeedAShapeThatFits) {
  const auto setting = [&](const Shape& declared, const Shape& given) {
    return [=, this] {
      const auto set = [=](const Sample& /*in*/, Sample& out) { out.set<float>("data", given); };
      return data_.map({{"data", DType::f32, declared}}, set).read(1);
    };
  };
  const Shape any{2, kVariable, kVariable};
  EXPECT_EQ(setting(any, {2, 3, 4})().shape("data"), (Shape{2, 3, 4}));
  EXPECT_THAT(setting(any, {}), fails_with<OptionError>("channels, height and width"));
  EXPECT_THAT(setting(any, {3, 3, 4}), fails_with<OptionError>("3x3x4"));
  EXPECT_THAT(setting(any, {2, 0, 4}), fails_with<RowError>("0x4 pixels"));
  EXPECT_THAT(setting(any, {2, 8000, 8000}), fails_with<RowError>("over the limit"));
  EXPECT_THAT(setting({2, 3, kVariable}, {}), fails_with<OptionError>("both sides"));
}

TEST_F(Pictures, GoToAnLmdbAsTheirFiles) {
  write_lmdb(data_, folder_ / "lmdb");
  const LoaderOptions options{.batch_size = 5, .transforms = {training_}};
  EXPECT_EQ(delivered_bytes(open(folder_ / "lmdb"), options), delivered_bytes(data_, options));
  EXPECT_THAT([&] { write_lmdb(data_.resize({.short_side = 9}), folder_ / "other"); },
              fails_with<OptionError>("cannot be stored encoded"));
}

TEST_F(Pictures, AreStandardizedByChannel) {
  const auto same = some_pictures(4, true);
  const Transform measured = standardize(as_class_folders(folder_, "same", same));
  EXPECT_EQ(measured.mean, standardize(as_array(same)).mean);
  EXPECT_EQ(measured.scale, standardize(as_array(same)).scale);
}

TEST_F(Pictures, ReportProgressAndOutliveAChangeOfFolder) {
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder_ / "");
  std::pair<std::int64_t, std::int64_t> last;
  const Dataset data =
      open_pictures("any", {.progress = [&](std::int64_t done, std::int64_t total) {
                      last = {done, total};
                    }});
  std::filesystem::current_path(before);
  EXPECT_EQ(last, (std::pair<std::int64_t, std::int64_t>(14, 14)));
  EXPECT_EQ(data.origin(0), "\"any/a/1000.ppm\"");
  EXPECT_EQ(data.read(0).shape("data"), (Shape{3, 20, 70}));
}

}  // namespace
}  // namespace stoker::test
