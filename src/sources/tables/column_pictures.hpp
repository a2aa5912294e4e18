#pragma once

#include <filesystem>

#include "image/picture_files.hpp"

namespace stoker::tables {

/// The pictures of one column. A cell holds a file, or else the path of one.
class ColumnPictures final : public PictureStore {
 public:
  /// Paths start from `options.root`. Throws OptionError if `options` conflict.
  ColumnPictures(const PictureOptions& options, const PictureFiles::Name& name)
      : root_(std::filesystem::absolute(options.root)), files_(options, name) {}

  [[nodiscard]] PictureFiles& files() { return files_; }

  [[nodiscard]] PictureRef file_ref(std::int64_t row, std::span<const std::byte> file) const {
    return {&files_, row, file};
  }
  [[nodiscard]] PictureRef path_ref(std::int64_t row, std::span<const std::byte> path) const {
    return {this, row, path};
  }

  Raster pixels(const PictureRef& ref, const ChooseBox& choose,
                Scratch::Frame& memory) const override;
  std::string origin(const PictureRef& ref) const override { return files_.origin(ref); }

 private:
  std::filesystem::path root_;
  PictureFiles files_;
};

}  // namespace stoker::tables
