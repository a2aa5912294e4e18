#include "support/samples.hpp"

#include <array>
#include <cstring>
#include <numeric>
#include <random>

namespace stoker::test {
namespace {

std::array<float, 3> data_of(std::int64_t row) {
  const auto first = static_cast<float>(10 * row);
  return {first, first + 1, first + 2};
}

template <class Kind>
class Numbered : public Kind {
 public:
  Numbered(std::int64_t size, OnRead on_read) : size_(size), on_read_(std::move(on_read)) {}
  const Schema& schema() const override { return schema_; }

 protected:
  void announce(std::int64_t row) const {
    if (on_read_) on_read_(row);
  }
  void write(std::int64_t row, Columns out, std::size_t place) const {
    announce(row);
    std::memcpy(&out[0][12 * place], data_of(row).data(), 12);
    std::memcpy(&out[1][8 * place], &row, 8);
  }

  std::int64_t size_;

 private:
  Schema schema_{{"data", DType::f32, {3}}, {"label", DType::i64, {}}};
  OnRead on_read_;
};

class NumberedSource final : public Numbered<Source> {
 public:
  using Numbered::Numbered;
  std::int64_t size() const override { return size_; }
  void read(std::span<const std::int64_t> rows, Columns out) const override {
    for (std::size_t i = 0; i < rows.size(); ++i) write(rows[i], out, i);
  }
};

class NumberedSamples final : public Numbered<SampleSource> {
 public:
  using Numbered::Numbered;
  std::int64_t size() const override { return size_; }
  void read(std::int64_t row, Sample& out) const override {
    announce(row);
    std::ranges::copy(data_of(row), out.set<float>("data").begin());
    out.set<std::int64_t>("label")[0] = row;
  }
};

class NumberedStream final : public Numbered<SequentialSource> {
 public:
  using Numbered::Numbered;
  std::unique_ptr<Reader> open() const override { return std::make_unique<Pass>(*this); }

 private:
  struct Pass final : Reader {
    explicit Pass(const NumberedStream& whole) : source(whole) {}
    bool read(Columns out) override {
      if (next == source.size_) return false;
      source.write(next++, out, 0);
      return true;
    }
    const NumberedStream& source;
    std::int64_t next = 0;
  };
};

}  // namespace

Dataset numbered(std::int64_t size) {
  std::vector<float> data;
  for (std::int64_t row = 0; row < size; ++row) {
    for (const float value : data_of(row)) data.push_back(value);
  }
  return from_arrays(
      {Array::own("data", std::move(data), {3}), Array::own("label", rows_below(size))});
}

Dataset numbered_source(std::int64_t size, OnRead on_read) {
  return std::make_shared<NumberedSource>(size, std::move(on_read));
}

Dataset numbered_samples(std::int64_t size, OnRead on_read) {
  return std::make_shared<NumberedSamples>(size, std::move(on_read));
}

Dataset numbered_stream(std::int64_t size, OnRead on_read) {
  return std::make_shared<NumberedStream>(size, std::move(on_read));
}

std::string numbered_csv(std::int64_t size, const std::function<bool(std::int64_t row)>& is_bad) {
  std::string text = "a,b,c,label\n";
  for (std::int64_t row = 0; row < size; ++row) {
    const std::string damaged = row % 2 == 0 ? "oops," : "";
    text += std::to_string(10 * row) + ',';
    text += is_bad(row) ? damaged : std::to_string(10 * row + 1) + ',';
    text += std::to_string(10 * row + 2) + ',' + std::to_string(row) + '\n';
  }
  return text;
}

Dataset random_bits(const Field& field, std::int64_t size) {
  const std::size_t bytes = size_of(field) * size;
  const auto words = std::make_shared<std::vector<std::uint64_t>>(bytes / 8 + 1);
  std::ranges::generate(*words, std::mt19937_64(bytes));
  return from_arrays({Array(field, std::as_bytes(std::span(*words)).first(bytes), words),
                      Array::own("label", rows_below(size))});
}

Dataset many_fields(int fields, std::int64_t size) {
  Dataset all = random_bits({"data", DType::u8, {1}}, size);
  for (int i = 2; i < fields; ++i) {
    const std::string name = "field" + std::to_string(i);
    all = zip(all, random_bits({name, DType::u8, {3 * i}}, size).select({name}));
  }
  return all;
}

Rows rows_below(std::int64_t end) {
  Rows rows(end);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

Rows checked_rows(const Batch& batch) {
  Rows labels = elements<std::int64_t>(batch["label"]);
  std::vector<float> expected;
  for (const std::int64_t row : labels) {
    for (const float value : data_of(row)) expected.push_back(value);
  }
  EXPECT_EQ(elements<float>(batch["data"]), expected);
  EXPECT_EQ(batch.rows(), labels);
  return labels;
}

Rows epoch_rows(Loader& loader) {
  Rows all;
  for (const Batch& batch : loader.epoch()) {
    const Rows rows = checked_rows(batch);
    all.insert(all.end(), rows.begin(), rows.end());
  }
  return all;
}

std::string delivered_bytes(const Dataset& data, const LoaderOptions& options) {
  Loader loader(data, options);
  std::string bytes;
  for (int epoch = 0; epoch < 2; ++epoch) {
    for (const Batch& batch : loader.epoch()) {
      for (const Field& field : data.schema()) {
        const std::vector<char> part = elements<char>(batch[field.name]);
        bytes.append(part.data(), part.size());
        if (field.shape.empty() || field.shape[0] != kVariable) continue;
        const bool padded = batch[field.name].shape().size() > field.shape.size();
        const auto lengths = elements<char>(batch[field.name + (padded ? "_length" : "_offsets")]);
        bytes.append(lengths.data(), lengths.size());
      }
    }
  }
  return bytes;
}

Values values_of(const Dataset& data, const std::string& field) {
  Loader loader(data, {.batch_size = 7,
                       .order = Order::sequential,
                       .transforms = {{.field = field, .dtype = DType::f64}}});
  Values all;
  for (const Batch& batch : loader.epoch()) {
    const Values values = elements<double>(batch[field]);
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

}  // namespace stoker::test
