#pragma once

#include <cstdlib>
#include <filesystem>
#include <random>
#include <stdexcept>
#include <stoker/stoker.hpp>
#include <string>

namespace bench {

/// Data of MNIST's shape, half of it zeros, in memory and as files in TMPDIR that go with this.
class StandIn {
 public:
  explicit StandIn(std::int64_t rows) : memory_(invent(rows)) {
    std::string name = std::filesystem::temp_directory_path() / "stoker-bench-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    folder_ = name;
    stoker::write_idx(memory_, file("idx"), folder_ / "labels");
    stoker::write_lmdb(memory_, file("lmdb").parent_path());
    stoker::write_csv(memory_, file("csv"));
  }
  ~StandIn() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;

  [[nodiscard]] std::filesystem::path file(const std::string& kind) const {
    return kind == "lmdb" ? folder_ / kind / "data.mdb" : folder_ / kind;
  }

  /// `kind` is "memory", "idx", "lmdb" or "csv".
  [[nodiscard]] stoker::Dataset open(const std::string& kind) const {
    if (kind == "memory") return memory_;
    if (kind == "idx") return stoker::open_idx(file(kind), folder_ / "labels");
    return stoker::open(file(kind), {.csv = {.dtype = stoker::DType::u8, .shape = {1, 28, 28}}});
  }

 private:
  static stoker::Dataset invent(std::int64_t rows) {
    std::minstd_rand random(1);
    std::vector<std::uint8_t> pixels(rows * 784);
    std::vector<std::int64_t> labels(rows);
    for (std::uint8_t& pixel : pixels) {
      pixel = static_cast<std::uint8_t>(random() % 2 == 0 ? 0 : random());
    }
    for (std::int64_t& label : labels) label = static_cast<std::int64_t>(random() % 10);
    return stoker::from_arrays({stoker::Array::own("data", std::move(pixels), {1, 28, 28}),
                                stoker::Array::own("label", std::move(labels))});
  }

  stoker::Dataset memory_;
  std::filesystem::path folder_;
};

}  // namespace bench
