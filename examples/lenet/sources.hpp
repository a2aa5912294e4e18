#pragma once

#include <filesystem>
#include <stoker/dataset.hpp>
#include <string>

namespace lenet {

/// The training digits in each of three forms. Files are written to a temporary folder, which is
/// removed with this object.
class Sources {
 public:
  explicit Sources(std::filesystem::path idx_folder);
  ~Sources();
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;

  /// `kind` is "memory", "lmdb" or "csv". Converts the IDX files, which is not worth timing.
  void prepare(const std::string& kind) const;
  [[nodiscard]] stoker::Dataset open(const std::string& kind) const;

 private:
  std::filesystem::path idx_folder_;
  std::filesystem::path scratch_;
};

}  // namespace lenet
