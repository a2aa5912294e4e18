#include <fmt/ostream.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/values.hpp"

namespace stoker::cli {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// A copy to pageable memory returns only when the batch, and so each one before it, has arrived.
void wait_for(const Batch& batch, const Schema& schema) {
  const auto bytes_in = [](const Field& field) {
    return varies(field) || is_sequence(field) ? SIZE_MAX : size_of(field);
  };
  const Tensor& smallest = batch[std::ranges::min_element(schema, {}, bytes_in)->name];
  std::vector<std::byte> host(smallest.bytes().size());
  smallest.copy_to(host.data());
}

void measure(const Dataset& data, const LoaderOptions& options, double seconds, bool one_pass) {
  const Clock::time_point opened = Clock::now();
  Loader loader(data, options);
  const double setup = seconds_since(opened);

  const Clock::time_point started = Clock::now();
  for (bool done = false; !done;) {
    const Batch batch = loader.next();
    done = seconds_since(started) >= seconds || (one_pass && loader.position().epoch > 0);
    if (done) wait_for(batch, data.schema());
  }
  const double rate = static_cast<double>(loader.stats().samples) / seconds_since(started);
  print(fmt::format("{:12.0f} {:9.3f}  {}\n", rate, setup, fmt::streamed(loader.plan())));
  flush_output();
}

void report_not_measured(const DeviceError& error) {
  std::fprintf(stderr, "stoker: not measured: %s\n", error.what_with(flag_for).c_str());
}

bool must_stream(const Dataset& data, const LoaderOptions& options) {
  const auto is_random = [](const Transform& each) {
    return each.resize.random || each.crop.random;
  };
  return std::ranges::any_of(data.schema(), varies) &&
         std::ranges::any_of(options.transforms, is_random);
}

void measure_placements(const Dataset& data, LoaderOptions options, double seconds) {
  if (!has_field(data, "data")) {
    options.transforms.clear();
  } else if (!fits_as(data.select({"data"}).schema()[0], DType::f32)) {
    options.transforms[0].dtype.reset();
  }
  // A mask goes where its picture does.
  for (const Field& field : data.schema()) {
    if (!varies(field) || field.name == "data" || options.transforms.empty()) continue;
    const Transform& picture = options.transforms[0];
    Transform mask{
        .field = field.name, .crop = picture.crop, .flip = picture.flip, .resize = picture.resize};
    mask.resize.filter = Filter::nearest;
    options.transforms.push_back(std::move(mask));
  }
  print("   samples/s   setup s  plan\n");
  Device best = Device::cpu();
  try {
    best = Device::best();
  } catch (const DeviceError& error) {
    report_not_measured(error);  // a driver that does not work leaves the CPU to measure
  }
  if (!data.has_size()) {
    if (options.shuffle_window == 0) options.order = Order::sequential;
    options.device = best;
    return measure(data, options, seconds, true);
  }
  std::vector devices = {Device::cpu()};
  if (best.is_cuda()) devices.push_back(best);
  for (const Device device : devices) {
    for (const Placement placement : {Placement::streamed, Placement::resident}) {
      if (placement == Placement::resident && must_stream(data, options)) continue;
      options.device = device;
      options.placement = placement;
      try {
        measure(data, options, seconds, false);
      } catch (const DeviceError& error) {
        report_not_measured(error);
      }
    }
  }
}

// A model looks tokens up, so they go as i64 and not as floats.
void widen_tokens(const Dataset& data, bool are_raw, std::vector<Transform>& transforms) {
  if (!has_field(data, "data") || !transforms[0].mean.empty() || !transforms[0].scale.empty()) {
    return;
  }
  const Field tokens = data.select({"data"}).schema()[0];
  const bool are_tokens = are_raw || is_sequence(tokens) || format_of(data).ends_with("tokens");
  if (!are_tokens || tokens.dtype > DType::i64) return;
  transforms[0].dtype = DType::i64;
  if (std::ranges::count(data.schema(), Field{"label", tokens.dtype, tokens.shape}) > 0) {
    transforms.push_back({.field = "label", .dtype = DType::i64});
  }
}

}  // namespace

void bench(const SourceFlags& source, LoaderOptions options, double seconds) {
  const Input input(move_resize(source, options.transforms.at(0)));
  if (source.dtype && std::ranges::any_of(input.data().schema(), varies)) {
    options.transforms[0].dtype = source.dtype;
  }
  if (!source.dtype) widen_tokens(input.data(), source.raw && source.windows, options.transforms);
  print_doubts(input.data());
  measure_placements(input.data(), options, seconds);
  input.print_left_out();
}

}  // namespace stoker::cli
