// What one would write by hand for just this data and this CPU: a shuffled list of rows, fixed
// sizes, prefetching, one output buffer, and no checks.
#include <lmdb.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <numeric>
#include <stdexcept>

#include "epoch_timer.hpp"

namespace bench {
namespace {

using Bytes = const std::uint8_t*;

struct Sample {
  Bytes data;
  Bytes label;  // its lowest byte is all of it
};

std::uint32_t draw_below(std::size_t bound) {
  static std::uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return static_cast<std::uint32_t>((state >> 32) * bound >> 32);
}

void scale_digit(Bytes __restrict in, float* __restrict out) {
  for (int i = 0; i < 784; ++i) out[i] = static_cast<float>(in[i]) / 256;
}

void copy_reals(Bytes in, float* out) { std::memcpy(out, in, 32 * sizeof(float)); }

void augment(Bytes __restrict in, float* __restrict out) {
  constexpr std::size_t kSide = 32 + 2 * kPad;
  static std::uint8_t padded[3 * kSide][kSide];
  for (std::size_t line = 0; line < 96; ++line) {
    std::memcpy(&padded[line / 32 * kSide + line % 32 + kPad][kPad], in + 32 * line, 32);
  }
  const std::size_t top = draw_below(2 * kPad + 1);
  const std::size_t left = draw_below(2 * kPad + 1);
  const bool flip = draw_below(2) == 1;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const auto mean = static_cast<float>(kMean[channel]);
    const auto scale = static_cast<float>(1 / kDeviation[channel]);
    for (std::size_t y = 0; y < 32; ++y, out += 32) {
      Bytes line = &padded[channel * kSide + top + y][left];
      if (flip) {
        for (int x = 0; x < 32; ++x) out[x] = (static_cast<float>(line[31 - x]) - mean) * scale;
      } else {
        for (int x = 0; x < 32; ++x) out[x] = (static_cast<float>(line[x]) - mean) * scale;
      }
    }
  }
}

// Each Datum ends with its pixels, a tag and its label. The database stays open.
std::vector<Bytes> list_datums(const std::filesystem::path& path) {
  MDB_env* environment = nullptr;
  MDB_txn* transaction = nullptr;
  MDB_cursor* cursor = nullptr;
  MDB_dbi handle = 0;
  if (mdb_env_create(&environment) != 0 ||
      mdb_env_open(environment, path.c_str(), MDB_RDONLY | MDB_NOLOCK, 0) != 0 ||
      mdb_txn_begin(environment, nullptr, MDB_RDONLY, &transaction) != 0 ||
      mdb_dbi_open(transaction, nullptr, 0, &handle) != 0 ||
      mdb_cursor_open(transaction, handle, &cursor) != 0) {
    throw std::runtime_error("cannot open " + path.string());
  }
  std::vector<Bytes> pixels;
  for (MDB_val key{}, value{}; mdb_cursor_get(cursor, &key, &value, MDB_NEXT) == 0;) {
    pixels.push_back(static_cast<Bytes>(value.mv_data) + value.mv_size - 786);
  }
  return pixels;
}

template <void (*kConvert)(Bytes, float*), std::size_t kBytes, std::size_t kWidth, class Find>
Epoch loop_over(const Workload& workload, std::size_t rows, const Find& find) {
  constexpr std::size_t kAhead = std::max<std::size_t>(2048 / kBytes, 1);
  const std::size_t batch_size = workload.batch_size;
  auto* const data = new (std::align_val_t{64}) float[batch_size * kWidth];
  std::vector<std::uint32_t> order(rows + kAhead);
  std::iota(order.begin(), order.end() - kAhead, 0);
  return [=, shuffled = workload.shuffled, order = std::move(order),
          labels = std::vector<std::int64_t>(batch_size)](const Deliver& deliver) mutable {
    for (std::size_t i = rows; shuffled && i > 1; --i) {
      std::swap(order[i - 1], order[draw_below(i)]);
    }
    for (std::size_t first = 0; first < rows; first += batch_size) {
      const std::size_t count = std::min(batch_size, rows - first);
      for (std::size_t i = 0; i < count; ++i) {
        const Sample coming = find(order[first + i + kAhead]);
        for (std::size_t at = 0; at < kBytes; at += 64) __builtin_prefetch(coming.data + at);
        __builtin_prefetch(coming.label);
        const Sample sample = find(order[first + i]);
        kConvert(sample.data, data + i * kWidth);
        labels[i] = *sample.label;
      }
      deliver({data, labels.data(), static_cast<std::int64_t>(count)});
    }
  };
}

template <void (*kConvert)(Bytes, float*), std::size_t kBytes, std::size_t kWidth>
Epoch loop_over_array(const Workload& workload, const void* array) {
  return loop_over<kConvert, kBytes, kWidth>(
      workload, workload.labels.size(), [array, labels = workload.labels.data()](std::size_t row) {
        return Sample{static_cast<Bytes>(array) + row * kBytes,
                      reinterpret_cast<Bytes>(labels + row)};
      });
}

}  // namespace

Epoch open_workload(const Workload& workload) {
  if (workload.name == "tabular") {
    return loop_over_array<copy_reals, 128, 32>(workload, workload.reals.data());
  }
  if (workload.name == "augment") {
    return loop_over_array<augment, 3072, 3072>(workload, workload.pixels.data());
  }
  if (workload.name == "memory") {
    return loop_over_array<scale_digit, 784, 784>(workload, workload.pixels.data());
  }
  static const std::vector<Bytes> table = list_datums(workload.path);
  return loop_over<scale_digit, 784, 784>(workload, table.size(),
                                          [pixels = table.data()](std::size_t row) {
                                            return Sample{pixels[row], pixels[row] + 785};
                                          });
}

}  // namespace bench
