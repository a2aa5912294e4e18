#pragma once

#include <filesystem>
#include <string>

namespace stoker {

/// What an output named `path` replaces: through a link, its target. Errors: DataError.
std::filesystem::path real_destination(const std::filesystem::path& path);

/// A file or folder that is written under a temporary name beside its final one. Unless it is
/// published, it is removed. Errors: DataError.
class PendingOutput {
 public:
  /// An existing output is replaced only if `overwrite`, and a folder only if it is an LMDB.
  PendingOutput(const std::filesystem::path& destination, bool overwrite);
  ~PendingOutput();
  PendingOutput(const PendingOutput&) = delete;
  PendingOutput& operator=(const PendingOutput&) = delete;

  /// Where to write. Nothing is there yet.
  [[nodiscard]] const std::filesystem::path& path() const { return temporary_; }

  /// The destination, in quotes.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Gives the output its final name in one step. Sync its contents first.
  void publish();

 private:
  void require_replaceable() const;

  std::string name_;
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  bool overwrite_;
};

}  // namespace stoker
