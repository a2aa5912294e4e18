#include "support/sequences.hpp"

#include <numeric>

namespace stoker::test {
namespace {

class SamplesBy final : public SampleSource {
 public:
  using Read = std::function<void(std::int64_t, Sample&)>;

  SamplesBy(Schema schema, std::int64_t size, Read read)
      : schema_(std::move(schema)), size_(size), read_(std::move(read)) {}

  const Schema& schema() const override { return schema_; }
  std::int64_t size() const override { return size_; }
  void read(std::int64_t row, Sample& out) const override { read_(row, out); }

 private:
  Schema schema_;
  std::int64_t size_;
  Read read_;
};

// Some are longer than one warp's slice.
Dataset random_sequences(DType dtype, const Shape& item) {
  const Rows offsets{0, 3, 3, 40, 41, 700, 733, 1900, 1917};
  const Field field{"data", dtype, item};
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>(offsets.back() * size_of(field));
  for (std::uint32_t state = 1; std::uint8_t & byte : *bytes) {
    state = state * 1664525 + 1013904223;
    byte = static_cast<std::uint8_t>(state >> 24);
  }
  return from_ragged({field, std::as_bytes(std::span(*bytes)), bytes}, Array::own("at", offsets));
}

}  // namespace

Ragged<std::uint16_t> counting(const Rows& lengths) {
  Ragged<std::uint16_t> rows;
  for (const std::int64_t length : lengths) {
    std::vector<std::uint16_t> row(length);
    std::iota(row.begin(), row.end(), static_cast<std::uint16_t>(100 * rows.size() + 1));
    rows.push_back(row);
  }
  return rows;
}

std::string megatron_index(const Rows& lengths, char type_code, std::int64_t width) {
  std::string index("MMIDIDX\0\0", 9);
  const auto append = [&](auto number) {
    index.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  append(std::int64_t{1});
  append(type_code);
  append(std::ssize(lengths));
  append(std::ssize(lengths) + 1);
  for (const std::int64_t length : lengths) append(static_cast<std::int32_t>(length));
  for (std::int64_t start = 0; const std::int64_t length : lengths) {
    append(start);
    start += length * width;
  }
  for (std::int64_t document = 0; document <= std::ssize(lengths); ++document) append(document);
  return index;
}

Dataset samples_by(Schema schema, std::int64_t size,
                   std::function<void(std::int64_t row, Sample& out)> read) {
  return std::make_shared<SamplesBy>(std::move(schema), size, std::move(read));
}

Dataset ever_longer() {
  return samples_by({{"data", DType::u8, {kVariable}}}, 30, [](std::int64_t row, Sample& out) {
    out.set<std::uint8_t>("data", {5000 * row + 1}).back() = 7;
  });
}

std::vector<PaddingCase> padding_cases() {
  const std::vector<Padding> paddings{{.value = 7},
                                      {.length = 600, .value = 1, .truncate = true},
                                      {.multiple = 64, .truncate = true, .max_length = 960},
                                      {.none = true}};
  std::vector<PaddingCase> cases;
  const auto add = [&](DType from, const Shape& item, Transform transform) {
    transform.padding = paddings[cases.size() % paddings.size()];
    const std::string name = std::string(name_of(from)) + " to " +
                             std::string(name_of(transform.dtype.value_or(from))) + ", case " +
                             std::to_string(cases.size());
    cases.push_back({name, random_sequences(from, item), transform});
  };
  for (int from = 0; from <= static_cast<int>(DType::f64); ++from) {
    for (int to = 0; to <= static_cast<int>(DType::f64); ++to) {
      add(static_cast<DType>(from), {}, {.dtype = static_cast<DType>(to)});
    }
    add(static_cast<DType>(from), {3}, {.mean = {1, 2, 3}, .scale = {0.5}});
    add(static_cast<DType>(from), {2, 4}, {.scale = {0.25}});
    add(static_cast<DType>(from), {2, 2, 4}, {.mean = {5, 6}});
  }
  return cases;
}

}  // namespace stoker::test
