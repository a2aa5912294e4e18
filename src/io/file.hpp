#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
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
      : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File&&) = delete;
  ~File() override;

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// In quotes, for messages.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Whether it can be mapped and read again, unlike a pipe.
  [[nodiscard]] bool is_regular() const;
  [[nodiscard]] std::size_t size() const;

  std::size_t read(std::span<std::byte> buffer) override;

  /// Writes all of `bytes`.
  void write(std::span<const std::byte> bytes) const;
  void seek(std::int64_t offset) const;
  void truncate(std::int64_t size) const;
  /// Returns once the contents are on the disk.
  void sync() const;

 private:
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  void require(bool succeeded, std::string_view verb) const;

  int descriptor_;
  std::string name_;
};

/// Throws "cannot `verb` `name`", with the cause and remedy of the system's error `code`.
[[noreturn]] void throw_system_error(std::string_view verb, std::string_view name, int code);

}  // namespace stoker
