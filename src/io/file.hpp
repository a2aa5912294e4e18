#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

namespace stoker {

/// Bytes that are read forwards. Errors: DataError.
class Input {
 public:
  virtual ~Input() = default;

  /// Reads up to `buffer.size()` bytes, which is not 0. Returns 0 only at the end.
  virtual std::size_t read(std::span<std::byte> buffer) = 0;
};

/// What tells one state of a file from another, as far as the file system does.
struct FileVersion {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t modified = 0;  ///< In nanoseconds.

  bool operator==(const FileVersion&) const = default;
};
/// Of an open file, or of a path if `descriptor` is negative. Nothing if it cannot be examined.
std::optional<FileVersion> version_of(int descriptor, const std::filesystem::path& path = {});
/// Throws the DataError for a file that has been written to while in use.
[[noreturn]] void refuse_changed(std::string_view name);

/// An open file descriptor. Every failure is a DataError that names the file.
class File final : public Input {
 public:
  /// "-" is standard input.
  static File open(const std::filesystem::path& path);

  /// A new, empty file. Messages call it `name`.
  static File create(const std::filesystem::path& path, std::string name);

  /// A nameless file in `folder`, which vanishes when it is closed.
  static File create_nameless(const std::filesystem::path& folder);

  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)),
        name_(std::move(other.name_)),
        path_(std::move(other.path_)),
        version_(other.version_),
        stop_(std::move(other.stop_)) {}
  File& operator=(File&&) = delete;
  ~File() override;

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// In quotes, for messages.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Absolute, so that it holds whatever the working folder. Empty unless it was opened by one.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// As it was opened, if it is a regular file with a path: one that can be mapped and read again.
  [[nodiscard]] const std::optional<FileVersion>& version() const { return version_; }
  [[nodiscard]] std::size_t size() const;

  /// Also throws if the file is no longer at its `version`.
  std::size_t read(std::span<std::byte> buffer) override;
  /// Fills `buffer` from a file that was seen to be so long. Throws if it no longer is.
  void read_exactly(std::span<std::byte> buffer);
  /// Once `stop` is set, a read that waits for a pipe throws.
  void give_up_on(std::stop_token stop) { stop_ = std::move(stop); }

  /// While this is set, a read throws `Late` rather than wait for a pipe past it.
  std::optional<std::chrono::steady_clock::time_point> deadline;
  struct Late : std::exception {};
  /// Writes all of `bytes`.
  void write(std::span<const std::byte> bytes) const;
  void seek(std::int64_t offset) const;
  void truncate(std::int64_t size) const;
  /// Returns once the contents are on the disk.
  void sync() const;

 private:
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  void require(bool succeeded, std::string_view verb) const;
  void wait_for_input() const;

  int descriptor_;
  std::string name_;
  std::filesystem::path path_;
  std::optional<FileVersion> version_;
  std::stop_token stop_;
};

/// Throws "cannot `verb` `name`", with the cause and remedy of the system's error `code`.
[[noreturn]] void throw_system_error(std::string_view verb, std::string_view name, int code);

}  // namespace stoker
