// A source of your own takes three functions. This one computes its samples: n and its square.

#include <cstdint>
#include <iostream>
#include <memory>
#include <stoker/stoker.hpp>

namespace {

class Squares final : public stoker::Source {
 public:
  const stoker::Schema& schema() const override { return schema_; }
  std::int64_t size() const override { return 1000; }

  // Several workers call this at once.
  void read(std::span<const std::int64_t> rows, stoker::Columns out) const override {
    auto* numbers = reinterpret_cast<float*>(out[0].data());
    auto* squares = reinterpret_cast<std::int64_t*>(out[1].data());
    for (const std::int64_t row : rows) {
      *numbers++ = static_cast<float>(row);
      *squares++ = row * row;
    }
  }

 private:
  stoker::Schema schema_{{"data", stoker::DType::f32, {}}, {"label", stoker::DType::i64, {}}};
};

}  // namespace

int main() try {
  stoker::Loader loader(std::make_shared<Squares>(), {.batch_size = 32});
  std::int64_t total = 0;
  for (const stoker::Batch& batch : loader.epoch()) {
    for (std::int64_t i = 0; i < batch.size(); ++i) total += batch["label"].data<std::int64_t>()[i];
  }
  std::cout << "the squares below 1000 add up to " << total << '\n';
  return total == std::int64_t{999} * 1000 * 1999 / 6 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
