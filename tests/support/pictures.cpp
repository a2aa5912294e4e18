#include "support/pictures.hpp"

#include <random>

namespace stoker::test {

TestPicture TestPicture::noise(std::int64_t channels, std::int64_t height, std::int64_t width,
                               unsigned seed) {
  TestPicture picture{channels, height, width,
                      std::vector<std::uint8_t>(channels * height * width)};
  std::mt19937 random(seed);
  for (std::uint8_t& value : picture.planes) value = static_cast<std::uint8_t>(random());
  return picture;
}

std::string TestPicture::as_pnm() const {
  std::string file = (channels == 1 ? "P5 " : "P6 ") + std::to_string(width) + ' ' +
                     std::to_string(height) + " 255\n";
  for (std::int64_t i = 0; i < std::ssize(planes); ++i) {
    file += static_cast<char>(planes[i % channels * height * width + i / channels]);
  }
  return file;
}

Dataset as_class_folders(const Folder& folder, const std::string& name,
                         const std::vector<TestPicture>& pictures, const PictureOptions& options) {
  const std::int64_t count = std::ssize(pictures);
  Rows rows;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::string place = name + (i % 2 == 0 ? "/a/" : "/b/");
    std::filesystem::create_directories(folder / place);
    folder.write(place + std::to_string(1000 + i) + ".ppm", pictures[i].as_pnm());
    rows.push_back(i / 2 + i % 2 * ((count + 1) / 2));
  }
  return open_pictures(folder / name, options).subset(rows);
}

std::vector<TestPicture> some_pictures(int count, bool of_one_size) {
  std::vector<TestPicture> pictures;
  pictures.reserve(count);
  for (int i = 0; i < count; ++i) {
    pictures.push_back(TestPicture::noise(3, of_one_size ? 37 : 20 + i * 17 % 51,
                                          of_one_size ? 45 : 70 - i * 23 % 51, i));
  }
  return pictures;
}

std::vector<std::pair<Field, Transform>> resize_cases() {
  using enum DType;
  const Field colour{"data", u8, {3, 37, 45}};
  const Field last{"data", u8, {37, 45, 3}};
  const Resize part{.height = 20, .width = 36, .random = true};
  const Resize cubic{.height = 41, .width = 9, .random = true, .filter = Filter::bicubic};
  const Resize nearest{.height = 50, .width = 19, .random = true, .filter = Filter::nearest};
  return {
      {colour, {.resize = part}},
      {colour, {.mean = {1, 2, 3}, .scale = {0.5}, .flip = true, .resize = cubic}},
      {colour,
       {.dtype = bf16, .crop = {24, 24}, .layout = Layout::hwc, .resize = {.short_side = 28}}},
      {colour, {.dtype = f64, .crop = {.pad = 30, .random = true}, .flip = true, .resize = part}},
      {colour, {.mean = Values(std::size_t{3} * 20 * 36, 7), .flip = true, .resize = part}},
      {colour, {.resize = {.height = 1, .width = 2, .filter = Filter::bicubic}}},
      {colour, {.resize = nearest}},
      {last, {.scale = {1, 2, 3}, .stored_layout = Layout::hwc, .resize = part}},
      {last, {.layout = Layout::chw, .stored_layout = Layout::hwc, .resize = cubic}},
      {{"data", u8, {6, 12, 45}}, {.dtype = f16, .resize = cubic}},
      {{"data", u8, {37, 45}}, {.flip = true, .resize = {.height = 37, .width = 64}}},
      {{"data", u16, {2, 37, 45}}, {.resize = cubic}},
      {{"data", u16, {37, 45}}, {.scale = {2}, .resize = part}},
      {{"data", i64, {37, 45}}, {.flip = true, .resize = nearest}},
      {{"data", f32, {1, 37, 45}}, {.mean = {1}, .resize = nearest}},
      {{"data", i8, {1, 37, 45}}, {.dtype = i64, .resize = nearest}},
  };
}

}  // namespace stoker::test
