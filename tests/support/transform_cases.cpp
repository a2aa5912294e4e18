#include "support/transform_cases.hpp"

#include <gtest/gtest.h>

namespace stoker::test {
namespace {

std::vector<double> ramp(std::int64_t count, double first) {
  std::vector<double> values(count);
  for (double& value : values) value = first += 0.37;
  return values;
}

void add_type_cases(std::vector<TransformCase>& cases) {
  for (int in = 0; in <= static_cast<int>(DType::f64); ++in) {
    for (int out = 0; out <= static_cast<int>(DType::f64); ++out) {
      const Field stored{"data", static_cast<DType>(in), {(in + out) % 2 == 0 ? 36 : 19}};
      cases.push_back({stored, {.dtype = static_cast<DType>(out)}});
      cases.push_back({stored, {.dtype = static_cast<DType>(out), .mean = {3.5}, .scale = {0.3}}});
    }
  }
}

void add_width_cases(std::vector<TransformCase>& cases) {
  for (const std::int64_t width : {1, 2, 3, 4, 6, 8, 15, 16, 17, 33, 64, 784, 4099}) {
    const Field stored{"data", DType::u8, {width}};
    cases.push_back({stored, {}});
    cases.push_back({stored, {.scale = {1.0 / 255}}});
    cases.push_back({stored, {.dtype = DType::f16, .mean = ramp(width, 9)}});
  }
}

void add_picture_cases(std::vector<TransformCase>& cases, DType in, DType out, Layout from,
                       Layout to) {
  // Windows that are wide, narrower than a vector, and now and then all padding.
  for (const Crop crop :
       {Crop{.pad = 4, .random = true}, Crop{.height = 3, .width = 5}, Crop{.width = 70, .pad = 17},
        Crop{.height = 4, .width = 19, .pad = 21, .random = true}}) {
    const Field stored{"data", in, from == Layout::chw ? Shape{3, 6, 36} : Shape{6, 36, 3}};
    for (const std::int64_t means : {std::int64_t{0}, std::int64_t{3}, elements_of(stored)}) {
      cases.push_back({stored,
                       {.dtype = out,
                        .mean = ramp(means, 100),
                        .scale = ramp(means, 0.1),
                        .crop = crop,
                        .flip = true,
                        .layout = to,
                        .stored_layout = from}});
    }
  }
}

// Every size of element and number of channels, in pictures of several bands or of very long lines.
void add_channel_cases(std::vector<TransformCase>& cases, Layout from, Layout to) {
  const auto add = [&](DType in, DType out, std::int64_t channels, std::int64_t height,
                       std::int64_t width) {
    const Shape shape =
        from == Layout::chw ? Shape{channels, height, width} : Shape{height, width, channels};
    cases.push_back({{"data", in, shape},
                     {.dtype = out,
                      .mean = ramp(in == out ? 0 : channels, 100),
                      .crop = {.width = width - 2, .pad = 3, .random = true},
                      .flip = true,
                      .layout = to,
                      .stored_layout = from}});
  };
  using enum DType;
  for (const std::int64_t channels : {1, 2, 3, 4, 5}) {
    for (const DType kept : {u8, f16, f32, i64}) add(kept, kept, channels, 5, 21);
    add(u8, f32, channels, 7, 21);
  }
  add(f32, f32, 3, 41, 71);
  add(f32, f16, 3, 41, 71);
  add(f32, bf16, 4, 2, 2050);
  add(f32, bf16, 4, 1, 2051);
}

}  // namespace

std::string TransformCase::name() const {
  return (testing::Message() << name_of(stored.dtype) << testing::PrintToString(stored.shape)
                             << " to " << name_of(transform.dtype.value_or(stored.dtype)) << ", "
                             << transform.mean.size() << " means, crop width "
                             << transform.crop.width << ", hwc "
                             << (transform.layout == Layout::hwc))
      .GetString();
}

std::vector<TransformCase> transform_cases() {
  using enum DType;
  using enum Layout;
  std::vector<TransformCase> cases;
  add_type_cases(cases);
  add_width_cases(cases);
  for (const auto& [in, out] :
       {std::pair{u8, f32}, {u8, u8}, {f32, bf16}, {i16, f16}, {f64, f64}}) {
    for (const auto& [from, to] : {std::pair{chw, chw}, {chw, hwc}, {hwc, chw}, {hwc, hwc}}) {
      add_picture_cases(cases, in, out, from, to);
    }
  }
  for (const Layout from : {chw, hwc}) {
    for (const Layout to : {chw, hwc}) add_channel_cases(cases, from, to);
  }
  return cases;
}

}  // namespace stoker::test
