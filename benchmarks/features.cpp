// What your own code, weights, mixtures and bad rows cost, each against a loader that does without.
// The cases of a table take turns, and a ratio or a difference is the median of those in a round.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <functional>
#include <numeric>
#include <sstream>

#include "stand_in.hpp"

namespace {

using stoker::Dataset;
using stoker::LoaderOptions;
using stoker::Sample;

constexpr std::int64_t kRows = 60'000;

stoker::Field pixel_field() { return {"data", stoker::DType::u8, {1, 28, 28}}; }

struct Case {
  std::string name;
  std::function<std::int64_t()> run;  // returns how many things it has done
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// The first case is what the others are held against.
void compare(const std::string& title, const char* unit, const std::vector<Case>& cases) {
  constexpr int kRounds = 21;
  std::vector<std::vector<double>> times(cases.size());
  for (int round = -1; round < kRounds; ++round) {
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      const auto count = static_cast<double>(cases[i].run());
      const std::chrono::duration<double, std::nano> spent =
          std::chrono::steady_clock::now() - start;
      if (round >= 0) times[i].push_back(spent.count() / count);
    }
  }
  std::printf("\n| %s | ns a %s | More | Ratio |\n|---|--:|--:|--:|\n", title.c_str(), unit);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    std::vector<double> ratios(kRounds);
    std::ranges::transform(times[i], times[0], ratios.begin(), std::divides());
    std::vector<double> excess(kRounds);
    std::ranges::transform(times[i], times[0], excess.begin(), std::minus());
    std::printf("| %s | %.1f | %.1f | %.2f |\n", cases[i].name.c_str(), median(times[i]),
                median(excess), median(ratios));
  }
  std::fflush(stdout);
}

std::int64_t run_epoch(stoker::Loader& loader) {
  std::int64_t samples = 0;
  for (const stoker::Batch& batch : loader.epoch()) samples += batch.size();
  return samples;
}

Case later_epochs(const std::string& name, const Dataset& data, const LoaderOptions& options) {
  return {name, [loader = std::make_shared<stoker::Loader>(data, options)] {
            return run_epoch(*loader);
          }};
}

Case first_epochs(const std::string& name, const Dataset& data, const LoaderOptions& options) {
  return {name, [=] {
            stoker::Loader loader(data, options);
            return run_epoch(loader);
          }};
}

void copy_pixels(const Sample& in, Sample& out) {
  const std::span<const std::uint8_t> pixels = in.get<std::uint8_t>("data");
  std::memcpy(out.set<std::uint8_t>("data").data(), pixels.data(), pixels.size());
}

void compare_own_code(const Dataset& digits) {
  const LoaderOptions options{.batch_size = 100, .threads = 0};
  const auto augment = [](const Sample& in, Sample& out, stoker::Random& random) {
    copy_pixels(in, out);
    out.set<std::uint8_t>("data")[random.below(784)] = 0;
  };
  compare(
      "Your own code, on one thread", "sample",
      {later_epochs("none", digits, options),
       later_epochs("a map that copies 784 bytes", digits.map({pixel_field()}, copy_pixels),
                    options),
       later_epochs("an augment that also draws", digits.augment({pixel_field()}, augment),
                    options),
       later_epochs("the map, cached", digits.map({pixel_field()}, copy_pixels).cache(), options)});
}

std::vector<double> weights_over_twelve_orders(std::int64_t count) {
  std::minstd_rand random(1);
  std::vector<double> weights(count);
  std::uniform_real_distribution order(0.0, 12.0);
  for (double& weight : weights) weight = std::pow(10, order(random));
  return weights;
}

Dataset mixed(const Dataset& data, int count) {
  std::vector<Dataset> parts;
  std::vector<double> shares;
  for (int part = 0; part < count; ++part) {
    parts.push_back(data.slice(kRows * part / count, kRows * (part + 1) / count));
    shares.push_back(count + part);
  }
  return mix(parts, shares);
}

void compare_draws(const std::string& title, const Dataset& digits, const LoaderOptions& options) {
  LoaderOptions balanced = options;
  balanced.weights = balanced_weights(digits);
  LoaderOptions uneven = options;
  uneven.weights = weights_over_twelve_orders(kRows);
  for (double& weight : uneven.weights) weight = std::log(weight);  // so that most rows come up
  compare(title, "sample",
          {later_epochs("shuffled", digits, options),
           later_epochs("balanced weights", digits, balanced),
           later_epochs("uniformly random weights", digits, uneven),
           later_epochs("a mixture of 3", mixed(digits, 3), options),
           later_epochs("a mixture of 100", mixed(digits, 100), options)});
}

void compare_making_tables() {
  constexpr std::int64_t kCount = 1'000'000;
  const Dataset data =
      stoker::from_arrays({stoker::Array::own("label", std::vector<std::int64_t>(kCount))});
  const std::vector<double> spread = weights_over_twelve_orders(kCount);
  std::vector<double> uniform = spread;
  for (double& weight : uniform) weight = std::log(weight);
  std::vector<double> copy(kCount);
  const auto making = [&](const std::vector<double>& weights) {
    return [&, options = LoaderOptions{.batch_size = 1, .weights = weights}] {
      return stoker::Loader(data, options).next().size() * kCount;
    };
  };
  compare("A million weights", "weight",
          {{"copied to memory that is in use",
            [&] { return std::ranges::copy(spread, copy.begin()).out - copy.begin(); }},
           {"to the first batch, over twelve orders", making(spread)},
           {"to the first batch, uniformly random", making(uniform)}});
}

bool is_to_be_bad(std::int64_t row) { return row % 100 == 37; }

std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

std::filesystem::path write_beside(std::filesystem::path path, const std::string& bytes) {
  std::ofstream(path += ".bad", std::ios::binary) << bytes;
  return path;
}

// The last digit of a bad row's last feature becomes a letter, so that all of it is parsed first.
std::filesystem::path damage_text(const std::filesystem::path& path) {
  std::string text = contents_of(path);
  std::int64_t row = -1;
  for (std::size_t end = 0; (end = text.find('\n', end + 1)) != std::string::npos; ++row) {
    if (is_to_be_bad(row)) text[text.rfind(',', end) - 1] = 'x';
  }
  return write_beside(path, text);
}

// A bad record claims another number of channels.
std::filesystem::path damage_records(const std::filesystem::path& path) {
  std::string bytes = contents_of(path);
  std::size_t at = 0;
  for (std::int64_t row = 0; (at = bytes.find("\x08\1\x10\x1c\x18\x1c", at + 1)) < bytes.size();) {
    if (is_to_be_bad(row++)) bytes[at + 1] = 2;
  }
  return write_beside(path, bytes);
}

void compare_bad_rows(const std::string& title, const Dataset& clean, const Dataset& damaged) {
  const LoaderOptions plain{.batch_size = 100, .shuffle_window = 1000};
  LoaderOptions replacing = plain;
  replacing.on_bad_row = stoker::OnBadRow::replace;
  replacing.max_bad_rows = 10'000;
  stoker::Loader check(damaged, replacing);
  if (const std::int64_t samples = run_epoch(check);
      std::ssize(check.bad_rows()) != samples / 100) {
    throw std::logic_error("not 1% of the rows of " + title + " are bad");
  }
  compare("The first epoch of " + title, "sample",
          {first_epochs("clean", clean, plain), first_epochs("1% bad", damaged, replacing)});
  compare("Later ones", "sample",
          {later_epochs("clean", clean, plain), later_epochs("1% bad", damaged, replacing)});
}

void compare_bad_rows(const bench::StandIn& stand_in) {
  const stoker::CsvOptions as_pixels{.dtype = pixel_field().dtype, .shape = pixel_field().shape};
  const auto wide = stand_in.file("csv");
  const auto damaged = damage_text(wide);
  compare_bad_rows("MNIST as text", open_csv(wide, as_pixels), open_csv(damaged, as_pixels));
  compare_bad_rows("MNIST as streamed text", stream_csv(wide, as_pixels),
                   stream_csv(damaged, as_pixels));

  std::vector<float> features(10 * kRows * 12);
  std::ranges::generate(features, [random = std::minstd_rand(1)]() mutable {
    return static_cast<float>(random() % 100'000) / 100;
  });
  std::vector<std::int64_t> rows(10 * kRows);
  std::iota(rows.begin(), rows.end(), 0);
  const auto narrow = stand_in.file("table.csv");
  write_csv(stoker::from_arrays({stoker::Array::borrow("data", features, {12}),
                                 stoker::Array::borrow("label", rows)}),
            narrow);
  compare_bad_rows("a table of 13 columns", stoker::open_csv(narrow),
                   stoker::open_csv(damage_text(narrow)));

  compare_bad_rows("MNIST as LMDB", stand_in.open("lmdb"),
                   stoker::open_lmdb(damage_records(stand_in.file("lmdb"))));

  rows.resize(kRows);
  const Dataset numbered =
      zip(stand_in.open("memory"), stoker::from_arrays({stoker::Array::borrow("row", rows)}));
  const auto copy_or_throw = [](const Sample& in, Sample& out) {
    if (is_to_be_bad(in.get<std::int64_t>("row")[0])) throw stoker::DataError("it is bad");
    copy_pixels(in, out);
  };
  compare_bad_rows("a map that only copies", numbered.map({pixel_field()}, copy_pixels),
                   numbered.map({pixel_field()}, copy_or_throw));
}

}  // namespace

int main() try {
  const bench::StandIn stand_in(kRows);
  const Dataset digits = stand_in.open("memory");
  compare_own_code(digits);
  compare_draws("MNIST as bytes", digits, {.batch_size = 100});
  compare_draws("MNIST as floats", digits, {.batch_size = 100, .transforms = {{.scale = {0.5}}}});
  compare_making_tables();
  compare_bad_rows(stand_in);
} catch (const std::exception& error) {
  std::fprintf(stderr, "features: %s\n", error.what());
  return 1;
}
