// Each digest is of the release that brought its feature. Users' results rest on them: never
// change one.
#include "support/released_batches.hpp"

#include <map>

#include "support/samples.hpp"

namespace stoker::test {
namespace {

using Digests = std::map<std::string, std::uint64_t>;

class Recorder {
 public:
  Recorder(Device device, Placement placement) : device_(device), placement_(placement) {}

  // Adds epochs 0 to 2 to the digest `name`.
  void add(const std::string& name, const Dataset& data, LoaderOptions options) {
    if (data.has_size()) options.placement = placement_;
    add_as_placed(name, data, options);
  }

  void add_as_placed(const std::string& name, const Dataset& data, LoaderOptions options) {
    options.device = device_;
    Loader loader(data, options);
    std::uint64_t& digest = digests.try_emplace(name, 0xcbf29ce484222325).first->second;
    const auto absorb = [&](std::uint64_t value) { digest = (digest ^ value) * 0x100000001b3; };
    for (int epoch = 0; epoch < 3; ++epoch) {
      for (const Batch& batch : loader.epoch()) {
        absorb(batch.valid());
        for (const Field& field : data.schema()) {
          for (const std::uint8_t byte : elements<std::uint8_t>(batch[field.name])) absorb(byte);
        }
      }
    }
  }

  Digests digests;

 private:
  Device device_;
  Placement placement_;
};

void add_orders(Recorder& recorder) {
  const std::map<std::string, Order> orders = {{"shuffle", Order::shuffle},
                                               {"sequential", Order::sequential},
                                               {"random", Order::random},
                                               {"blocks", Order::blocks}};
  for (const auto& [name, order] : orders) {
    for (const std::int64_t rows : {1, 37, 1031}) {
      recorder.add(name, numbered(rows),
                   {.batch_size = 64, .order = order, .seed = 7, .block_size = 10});
    }
    for (const LastBatch last : {LastBatch::keep, LastBatch::drop, LastBatch::pad}) {
      for (const int rank : {0, 2}) {
        recorder.add(name + ", sharded", numbered(107),
                     {.batch_size = 8,
                      .order = order,
                      .seed = ~std::uint64_t{0},
                      .last_batch = last,
                      .shard = {rank, 3},
                      .block_size = 6});
      }
    }
  }
  recorder.add("window", numbered_stream(107),
               {.batch_size = 8, .seed = 7, .shard = {1, 2}, .shuffle_window = 20});
  const auto [first, second] = numbered(107).split(0.7, 5);
  for (const Dataset& part : {first, second}) recorder.add("split", part, {.batch_size = 50});
}

void add_augmentations(Recorder& recorder) {
  for (const Layout from : {Layout::chw, Layout::hwc}) {
    const Dataset data = random_bits(
        {"data", DType::u8, from == Layout::chw ? Shape{3, 8, 12} : Shape{8, 12, 3}}, 21);
    for (const Layout to : {Layout::chw, Layout::hwc}) {
      const auto add = [&](const char* name, Transform transform, Shard shard) {
        transform.layout = to;
        transform.stored_layout = from;
        recorder.add(name, data,
                     {.batch_size = 4, .seed = 3, .transforms = {transform}, .shard = shard});
      };
      add("flip", {.flip = true}, {});
      add("centre crop", {.crop = {5, 7}}, {});
      add("random crop", {.crop = {6, 8, 0, true}}, {});
      const Transform all{.mean = {125.3, 123, 113.9},
                          .scale = {1 / 63.0, 1 / 62.1, 1 / 66.7},
                          .crop = {.pad = 4, .random = true},
                          .flip = true};
      add("pad, crop, flip and normalise", all, {});
      add("pad, crop, flip and normalise, sharded", all, {1, 2});
    }
  }
}

void add_dtypes(Recorder& recorder) {
  for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
    const auto out = static_cast<DType>(index);
    for (const DType in : {DType::u8, DType::i32, DType::f16, DType::f32}) {
      recorder.add("to " + std::string(name_of(out)), random_bits({"data", in, {40}}, 9),
                   {.batch_size = 9,
                    .transforms = {{.dtype = out, .mean = {100.5}, .scale = {1.7}},
                                   {.field = "label", .dtype = out, .one_hot = 9}}});
    }
  }
}

void add_draws(Recorder& recorder) {
  const Dataset data = numbered(107);
  const Dataset mixed =
      mix({data.slice(0, 9), data.slice(9, 50), data.slice(50, 107)}, {0.3, 0.3, 0.7});
  for (const Order order : {Order::shuffle, Order::sequential, Order::random, Order::blocks}) {
    recorder.add("mixture", mixed, {.batch_size = 16, .order = order, .seed = 7, .block_size = 4});
  }
  LoaderOptions options{.batch_size = 16, .seed = 7, .epoch_size = 500};
  for (int row = 0; row < 107; ++row) options.weights.push_back(row * row % 11 / 3.0);
  recorder.add("weights", data, options);
  recorder.add("mixture with weights", mixed, options);
}

void add_own_code(Recorder& recorder) {
  const OnRead tear = [](std::int64_t row) {
    if (row % 9 == 0) throw DataError("torn");
  };
  const auto draw = [](const Sample& /*in*/, Sample& out, Random& random) {
    const std::span<double> noise = out.set<double>("noise");
    noise[0] = random.uniform();
    noise[1] = random.normal();
    noise[2] = static_cast<double>(random.below(1000));
  };
  const LoaderOptions options{
      .batch_size = 8, .seed = 7, .shuffle_window = 20, .on_bad_row = OnBadRow::replace};
  for (const Dataset& data : {numbered_samples(107, tear), numbered_stream(107, tear)}) {
    recorder.add("stand-ins", data, options);
    recorder.add_as_placed("augment", data.augment({{"noise", DType::f64, {3}}}, draw), options);
  }
}

}  // namespace

void expect_released_batches(Device device, Placement placement) {
  const Digests released = {
      {"augment", 0xe9eee6435f0d4681},
      {"blocks", 0xaa95f0d04971a54d},
      {"blocks, sharded", 0xd660a71b5e1f718a},
      {"centre crop", 0x32440fdbb41576f5},
      {"flip", 0xa761b1b7abd02c5f},
      {"mixture", 0xe846f1c3060b20b4},
      {"mixture with weights", 0x2f2868c32f0a2a24},
      {"pad, crop, flip and normalise", 0xc33b7923e4cbae19},
      {"pad, crop, flip and normalise, sharded", 0xb7b58c3159bdf925},
      {"random", 0x08317f6777f42a68},
      {"random crop", 0x2e57498ea1d41c45},
      {"random, sharded", 0x313d1a763fee421b},
      {"sequential", 0x1316502f3216ba6d},
      {"sequential, sharded", 0x268ac896709c0eea},
      {"shuffle", 0x841dc99f8265b587},
      {"shuffle, sharded", 0xc18f0e9a3627d2ce},
      {"split", 0xb5bd6ce4c1fe88ba},
      {"stand-ins", 0xbad705880cee1fd9},
      {"to bf16", 0xdf28415a37f69c92},
      {"to f16", 0x68e4468d2410c7b1},
      {"to f32", 0x3bfb54fd79fc96c6},
      {"to f64", 0x4ba5645fe836ff2c},
      {"to i16", 0x877197f1788c2d13},
      {"to i32", 0x83a091e83f7c1218},
      {"to i64", 0xa84143841c206e23},
      {"to i8", 0xa71df52605b7f919},
      {"to u16", 0x64e665751738d55e},
      {"to u32", 0x58646373e4cdab92},
      {"to u64", 0x842b980bd00de901},
      {"to u8", 0x3c7699bf468c9eeb},
      {"weights", 0xc329e8e363d49341},
      {"window", 0x2ebc20bc6e2e6eb9},
  };
  Recorder recorder(device, placement);
  add_orders(recorder);
  add_augmentations(recorder);
  add_dtypes(recorder);
  add_draws(recorder);
  add_own_code(recorder);
  EXPECT_THAT(recorder.digests, testing::ContainerEq(released));
}

}  // namespace stoker::test
