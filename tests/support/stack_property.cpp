#include "support/stack_property.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace stoker::test {
namespace {

constexpr std::array kInRecipes{"arrays",
                                "lmdb",
                                "Source(",
                                "SampleSource",
                                "SequentialSource",
                                "open_csv",
                                "stream_csv",
                                ".slice",
                                ".subset",
                                ".split",
                                ".select",
                                ".cast",
                                ".map",
                                ".augment",
                                ".cache",
                                "zip(",
                                "concat(",
                                "mix(",
                                ".without_bad_rows",
                                "from_ragged",
                                "open_tokens",
                                "own sequences",
                                ".windows of rows",
                                ".windows of items",
                                ".pack whole",
                                ".pack with split"};

// A stand-in device has done its work by now, and would put off a copy.
template <class T>
std::vector<T> values_in(const Tensor& tensor) {
  if (tensor.device().is_cuda()) return elements<T>(tensor);
  const std::span values(tensor.data<T>(), tensor.bytes().size() / sizeof(T));
  return {values.begin(), values.end()};
}

}  // namespace

ModelJob::ModelJob(std::uint64_t seed, bool on_device, Coverage& coverage)
    : dice_(seed),
      on_device_(on_device),
      coverage_(coverage),
      stack_(random_stack(dice_, folder_)) {
  for (const char* name : kInRecipes) {
    if (stack_.recipe.find(name) != std::string::npos) ++coverage_[name];
  }
  options_.order = dice_.one_of({Order::shuffle, Order::sequential, Order::random, Order::blocks});
  options_.seed = dice_.between(0, 99);
  options_.block_size = dice_.between(1, 40);
  options_.shuffle_window = dice_.between(1, 60);
  if (stack_.data.has_size()) choose_draws();
  if (stack_.has_sequences()) choose_padding();
  if (!dice_.one_in(4) && has_stand_ins()) options_.on_bad_row = OnBadRow::replace;
  options_.max_bad_rows = stack_.size();
  position_ = {dice_.between(0, 3), dice_.between(0, epoch_size() - 1)};
}

void ModelJob::choose_draws() {
  if (dice_.one_in(3)) {
    options_.order = Order::shuffle;
    for (const std::int64_t size : stack_.sizes) {
      options_.weights.push_back(1);
      for (std::int64_t row = 1; row < size; ++row) {
        options_.weights.push_back(dice_.one_of({0.0, 1e-9, 1.0, 7.5}));
      }
    }
    ++coverage_["weights"];
  }
  if ((stack_.mixed || !options_.weights.empty()) && dice_.one_in(2)) {
    options_.epoch_size = dice_.between(1, 2 * stack_.size());
    ++coverage_["epoch_size"];
  }
}

void ModelJob::choose_padding() {
  if (stack_.data.has_size() && dice_.one_in(3)) {
    options_.group_by_length = dice_.between(2, dice_.one_of({10, 100, 2000}));
    for (std::int64_t row = 0; row < stack_.size(); ++row) {
      lengths_.push_back(std::ssize(stack_.read(row, {.position = row}).value_or(ModelRow()).data));
    }
  }
  Padding padding{.none = true};
  if (!dice_.one_in(4)) {
    padding = {.multiple = dice_.one_of({1, 1, 4}), .value = dice_.one_of({0.0, -100.0})};
  }
  if (!dice_.one_in(3)) {
    padding.truncate = dice_.one_in(2);
    std::int64_t limit = dice_.between(padding.truncate ? 1 : 11, 14);
    while (limit % padding.multiple != 0) ++limit;
    (padding.none || dice_.one_in(3) ? padding.max_length : padding.length) = limit;
    stack_.read = [whole = stack_.read, limit, padding](std::int64_t row, Place place) {
      std::optional<ModelRow> kept = whole(row, place);
      if (!kept || std::ssize(kept->data) <= limit) return kept;
      kept->data.resize(limit);
      return padding.truncate ? kept : std::nullopt;
    };
  }
  options_.transforms = {{.dtype = dice_.one_of({DType::f32, DType::i64}), .padding = padding}};
}

// Whether a third or more of what each part gives is good. An augment can find any row bad at some
// position, so it needs several to choose from.
bool ModelJob::has_stand_ins() const {
  Values margins(stack_.sizes.size());
  Rows choices(stack_.sizes.size());
  for (std::int64_t row = 0; row < stack_.size(); ++row) {
    const double weight = options_.weights.empty() ? 1 : options_.weights[row];
    margins[stack_.part_with(row)] += stack_.read(row, {.position = row}) ? 2 * weight : -weight;
    if (weight >= 1) ++choices[stack_.part_with(row)];
  }
  const bool needs_several = stack_.augments > 0 || !stack_.data.has_size();
  return std::ranges::min(margins) > 0 && (!needs_several || std::ranges::min(choices) >= 4);
}

std::int64_t ModelJob::epoch_size() const {
  return options_.epoch_size > 0 ? options_.epoch_size : stack_.size();
}

std::vector<LoaderOptions> ModelJob::start_leg() {
  options_.batch_size = dice_.between(1, dice_.one_of({4, 30, 30, 300}));
  if (options_.group_by_length > 0) {
    options_.batch_size = std::min(options_.batch_size, options_.group_by_length - 1);
  }
  options_.shard.world_size = dice_.one_of({1, 1, 2, 3});
  const bool may_drop = options_.batch_size * options_.shard.world_size <= epoch_size();
  options_.last_batch =
      dice_.one_of({LastBatch::keep, LastBatch::pad, may_drop ? LastBatch::drop : LastBatch::keep});
  skip_what_is_dropped();
  replaced_.assign(options_.shard.world_size, {});
  std::vector<LoaderOptions> ranks(options_.shard.world_size);
  for (int rank = 0; LoaderOptions & options : ranks) options = options_of(rank++);
  return ranks;
}

LoaderOptions ModelJob::options_of(int rank) {
  LoaderOptions options = options_;
  options.shard.rank = rank;
  options.threads = dice_.one_of<std::optional<int>>({std::nullopt, 0, 1, 3});
  options.depth = static_cast<int>(dice_.between(1, 3));
  const bool may_stay = stack_.data.has_size() && stack_.augments == 0;
  if (on_device_ && may_stay && dice_.one_in(2)) {
    const Shape& shape = stack_.data.schema()[0].shape;
    const std::int64_t wider = shape == Shape{3} ? 1 : shape[0] == kVariable ? 6 : 4;
    const auto ring = (options.depth + 2) * (1280 + 44 * options.batch_size) * wider;
    const auto tables = 1024 + 8 * std::ssize(options.weights);
    options.memory.bytes =
        ring + tables + dice_.between(0, 20 * stack_.size() * (wider > 1 ? 2 : 1));
  } else {
    options.placement = dice_.one_of({Placement::automatic, Placement::streamed,
                                      may_stay ? Placement::resident : Placement::streamed});
  }
  return options;
}

void ModelJob::note(const Plan& plan) {
  const bool whole = plan.resident_rows == stack_.size();
  const std::string placement = whole ? "resident" : plan.resident_rows > 0 ? "partly" : "streamed";
  ++coverage_[placement];
  if (!options_.weights.empty()) ++coverage_[placement + " with weights"];
  if (stack_.mixed) ++coverage_[placement + " mixture"];
  if (options_.group_by_length > 0) ++coverage_[placement + " grouped"];
  if (!stack_.has_sequences()) return;
  const Padding& padding = options_.transforms[0].padding;
  ++coverage_[placement + (padding.none         ? " end to end"
                           : padding.length > 0 ? " to a length"
                                                : " to the longest")];
}

std::int64_t ModelJob::row_at(std::int64_t position) {
  Rows& order = orders_[position_.epoch];
  if (order.empty()) {
    LoaderOptions options = options_;
    options.batch_size = epoch_size();
    options.shard = {};
    options.transforms = {};
    const std::int64_t group = std::exchange(options.group_by_length, 0);
    Loader loader(stack_.plain(), options);
    loader.seek({position_.epoch, 0});
    order = loader.next().rows();
    for (std::int64_t first = 0; group > 0 && first < epoch_size(); first += group) {
      sort_longest_first(std::span(order).subspan(first, std::min(group, epoch_size() - first)),
                         [&](std::int64_t row) { return lengths_[row]; });
    }
  }
  return order.at(position % epoch_size());
}

std::optional<ModelRow> ModelJob::read(std::int64_t row, std::int64_t position) const {
  return stack_.read(row,
                     {options_.seed, position_.epoch, stack_.data.has_size() ? position : row});
}

bool ModelJob::check_step(int rank, const std::function<Batch()>& next) {
  const std::int64_t first = position_.sample + rank * options_.batch_size;
  SCOPED_TRACE(testing::Message() << "epoch " << position_.epoch << ", from " << first);
  const auto valid = std::clamp<std::int64_t>(epoch_size() - first, 0, options_.batch_size);
  const std::int64_t size = options_.last_batch == LastBatch::pad ? options_.batch_size : valid;
  for (std::int64_t i = 0; i < size && options_.on_bad_row == OnBadRow::fail; ++i) {
    if (read(row_at(first + i), first + i)) continue;
    EXPECT_THAT(next,
                testing::Throws<RowError>(testing::Property(&RowError::row, row_at(first + i))));
    ++coverage_["error"];
    return false;
  }
  const Batch batch = next();
  EXPECT_EQ(batch.size(), size);
  EXPECT_EQ(batch.valid(), valid);
  const Rows rows = batch.rows();
  const auto data = samples_in(batch);
  const auto labels = values_in<std::int64_t>(batch["label"]);
  for (std::int64_t i = 0; i < size && !testing::Test::HasFailure(); ++i) {
    check_sample(rank, first + i, rows[i], {data.at(i), labels[i]});
  }
  return true;
}

// Without their padding, which it checks.
std::vector<std::vector<float>> ModelJob::samples_in(const Batch& batch) const {
  const Tensor& tensor = batch["data"];
  std::vector<float> values;
  if (tensor.dtype() == DType::f32) {
    values = values_in<float>(tensor);
  } else {
    for (const auto value : values_in<std::int64_t>(tensor)) {
      values.push_back(static_cast<float>(value));
    }
  }
  const Padding padding = stack_.has_sequences() ? options_.transforms[0].padding : Padding();
  std::vector<std::vector<float>> samples;
  if (padding.none) {
    const auto offsets = values_in<std::int32_t>(batch["data_offsets"]);
    EXPECT_EQ(batch["data_offsets"].shape(), Shape{batch.size() + 1});
    EXPECT_EQ(offsets.at(0), 0);
    EXPECT_EQ(tensor.shape(), Shape{offsets.back()});
    for (std::int64_t i = 0; i < batch.size() && !testing::Test::HasFailure(); ++i) {
      samples.emplace_back(values.begin() + offsets[i], values.begin() + offsets[i + 1]);
    }
    return samples;
  }
  const std::int64_t width = std::ssize(values) / std::max<std::int64_t>(batch.size(), 1);
  for (std::int64_t i = 0; i < batch.size(); ++i) {
    samples.emplace_back(values.begin() + i * width, values.begin() + (i + 1) * width);
  }
  if (!stack_.has_sequences()) return samples;

  std::int64_t wanted = padding.length;
  for (std::size_t i = 0;
       const std::int32_t length : values_in<std::int32_t>(batch["data_length"])) {
    std::vector<float>& sample = samples.at(i++);
    wanted = std::max<std::int64_t>(wanted, length);
    EXPECT_THAT(std::vector(sample.begin() + length, sample.end()), testing::Each(padding.value));
    sample.resize(length);
  }
  while (wanted % padding.multiple != 0) ++wanted;
  EXPECT_EQ(tensor.shape(), (Shape{batch.size(), wanted}));
  return samples;
}

void ModelJob::check_sample(int rank, std::int64_t position, std::int64_t row,
                            const ModelRow& values) {
  EXPECT_TRUE(read(row, position) == values) << "row " << row << " at " << position;
  EXPECT_TRUE(options_.weights.empty() || options_.weights[row] > 0) << "row " << row;
  const std::int64_t drawn = row_at(position);
  if (read(drawn, position)) {
    EXPECT_EQ(row, drawn) << "at " << position;
    return;
  }
  replaced_[rank].insert(drawn);
  EXPECT_EQ(stack_.part_with(row), stack_.part_with(drawn));
  ++coverage_["stand-in"];

  // A loader that has seen nothing else takes the same.
  LoaderOptions options = options_;
  options.batch_size = 1;
  options.threads = 0;
  options.shard = {};
  if (position < epoch_size() && replaced_[rank].size() <= 3) {
    Loader alone(stack_.data, options);
    alone.seek({position_.epoch, position});
    EXPECT_EQ(alone.next().rows(), Rows{row}) << "at " << position;
  }
}

void ModelJob::advance() {
  position_.sample += options_.batch_size * options_.shard.world_size;
  if (position_.sample >= epoch_size()) position_ = {position_.epoch + 1, 0};
  skip_what_is_dropped();
}

void ModelJob::skip_what_is_dropped() {
  const std::int64_t end = position_.sample + options_.batch_size * options_.shard.world_size;
  if (options_.last_batch == LastBatch::drop && end > epoch_size()) {
    position_ = {position_.epoch + 1, 0};
  }
}

void ModelJob::check_bad_rows(int rank, const std::vector<RowError>& errors) {
  Rows rows;
  for (const RowError& error : errors) rows.push_back(error.row());
  EXPECT_THAT(rows, testing::ElementsAreArray(replaced_[rank]));
}

void expect_full(const Coverage& coverage, bool on_device) {
  std::vector<std::string> names{"weights", "epoch_size", "error", "stand-in"};
  names.insert(names.end(), kInRecipes.begin(), kInRecipes.end());
  for (const std::string placement : {"streamed", "resident", on_device ? "partly" : "streamed"}) {
    for (const char* kind : {"", " with weights", " mixture", " grouped", " end to end",
                             " to a length", " to the longest"}) {
      names.push_back(placement + kind);
    }
  }
  for (const std::string& name : names) EXPECT_TRUE(coverage.contains(name)) << name;
}

int stacks_to_check(int usual) {
  const char* const given = std::getenv("STOKER_TEST_STACKS");  // NOLINT(concurrency-mt-unsafe)
  return given != nullptr ? std::stoi(given) : usual;
}

}  // namespace stoker::test
