#include "stoker/dlpack.hpp"

#include <array>

#include "support/samples.hpp"

namespace stoker::test {
namespace {

TEST(DlpackAdapter, AnExportSharesTheLeaseAndCanBeImported) {
  for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
    DLManagedTensor* exported = nullptr;
    {
      Loader loader(numbered(2).cast(static_cast<DType>(index)), {.batch_size = 2, .seed = 1});
      loader.seek({0, 1});
      const Batch batch = loader.next();
      exported = to_dlpack(batch, "data");
      EXPECT_EQ(exported->dl_tensor.data, batch["data"].bytes().data());
    }
    const Dataset imported = from_dlpack("data", exported);
    EXPECT_EQ(imported.schema(), (Schema{{"data", static_cast<DType>(index), {3}}}));
    EXPECT_THAT(values_of(imported), testing::AnyOf(Values{0, 1, 2}, Values{10, 11, 12}));
  }
}

TEST(DlpackAdapter, AVersionedExportIsReadOnlyAndLaidOutAsDlpack1Says) {
  static_assert(sizeof(DlpackVersioned) == 80 && offsetof(DlpackVersioned, deleter) == 16 &&
                offsetof(DlpackVersioned, flags) == 24 &&
                offsetof(DlpackVersioned, dl_tensor) == 32);
  const auto exported = [] {
    return to_dlpack_versioned(
        Loader(numbered(2), {.batch_size = 2, .order = Order::sequential}).next(), "data");
  };
  DlpackVersioned* managed = exported();
  EXPECT_EQ(managed->version.major, 1);
  EXPECT_EQ(managed->flags, 1);
  EXPECT_EQ(values_of(from_dlpack_versioned("data", managed)), (Values{0, 1, 2, 10, 11, 12}));

  managed = exported();
  managed->version.major = 2;
  EXPECT_THAT([&] { return from_dlpack_versioned("data", managed); },
              fails_with<OptionError>("DLPack 2"));
}

TEST(DlpackAdapter, OnlyAnEmptyTensorHasNoData) {
  const Dataset one = from_ragged(Array::own("data", Rows{5}), Array::own("offsets", Rows{0, 1}));
  Loader loader(one,
                {.batch_size = 1, .transforms = {{.padding = {.none = true}}}, .shard = {1, 2}});
  const Batch batch = loader.next();
  EXPECT_THAT(loader.fields(), testing::ElementsAre("data", "data_offsets"));
  EXPECT_EQ(values_of(from_dlpack("data", to_dlpack(batch, "data_offsets"))), Values{0});
  DLManagedTensor* const empty = to_dlpack(batch, "data");
  EXPECT_EQ(empty->dl_tensor.data, nullptr);
  empty->deleter(empty);
}

class DlpackImport : public testing::Test {
 protected:
  int deletions_ = 0;
  std::array<float, 5> values_ = {0, 1, 2, 3, 4};
  Shape extents_ = {2, 2};
  DLManagedTensor managed_{
      {values_.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, extents_.data(), nullptr, sizeof(float)},
      &deletions_,
      [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
};

TEST_F(DlpackImport, FollowsOffsetAndStridesAndDeletesOnce) {
  EXPECT_EQ(values_of(from_dlpack("data", &managed_)), (Values{1, 2, 3, 4}));
  Shape strides = {-1, 2};
  managed_.dl_tensor.strides = strides.data();
  const Dataset data = from_dlpack("data", &managed_);
  EXPECT_EQ(values_of(data), (Values{1, 3, 0, 2}));
  EXPECT_EQ(deletions_, 1);
}

TEST_F(DlpackImport, RefusesWhatItCannotReadAndStillDeletes) {
  const auto importing = [&] { return from_dlpack("data", &managed_); };
  managed_.dl_tensor.dtype.code = kDLComplex;
  EXPECT_THAT(importing, fails_with<OptionError>("type code 5"));
  managed_.dl_tensor.device.device_type = kDLCUDA;
  EXPECT_THAT(importing, fails_with<OptionError>("host memory"));
  EXPECT_EQ(deletions_, 2);
}

}  // namespace
}  // namespace stoker::test
