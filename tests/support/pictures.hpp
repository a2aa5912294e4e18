#pragma once

#include "support/files.hpp"
#include "support/samples.hpp"

// Pictures as PNM files, which need no library.
namespace stoker::test {

struct TestPicture {
  std::int64_t channels;
  std::int64_t height;
  std::int64_t width;
  std::vector<std::uint8_t> planes;

  static TestPicture noise(std::int64_t channels, std::int64_t height, std::int64_t width,
                           unsigned seed);

  [[nodiscard]] std::uint8_t at(std::int64_t channel, std::int64_t y, std::int64_t x) const {
    return planes[(channel * height + y) * width + x];
  }
  [[nodiscard]] std::string as_pnm() const;
};

/// Writes them to the folder `name`, the even ones to the class "a" and the odd ones to "b", and
/// opens that, in the order given.
Dataset as_class_folders(const Folder& folder, const std::string& name,
                         const std::vector<TestPicture>& pictures,
                         const PictureOptions& options = {});

/// Of sizes from 20 to 70, or all of 37x45.
std::vector<TestPicture> some_pictures(int count, bool of_one_size = false);

/// Transforms that resize, each with a stored field that it suits.
std::vector<std::pair<Field, Transform>> resize_cases();

}  // namespace stoker::test
