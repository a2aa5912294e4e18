#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace stoker::test {

/// A fresh folder that goes with this object.
class Folder {
 public:
  Folder();
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  [[nodiscard]] std::filesystem::path operator/(std::string_view name) const {
    return path_ / name;
  }
  /// Returns the file's path.
  std::filesystem::path write(std::string_view name, std::string_view contents) const;
  /// The names in it, sorted, with spaces between.
  [[nodiscard]] std::string listing() const;

 private:
  std::filesystem::path path_;
};

std::string contents_of(const std::filesystem::path& path);

}  // namespace stoker::test
