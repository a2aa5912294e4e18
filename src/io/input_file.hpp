#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "io/file.hpp"
#include "io/input.hpp"
#include "io/mapping.hpp"

namespace stoker {

/// The contents of a file or pipe, unpacked if they are gzipped. They can be examined before a
/// format is chosen, without reading a pipe twice. Errors: DataError, also if there are no
/// contents.
class InputFile {
 public:
  enum class Gzip { unpack, ignore };

  explicit InputFile(const std::filesystem::path& path, Gzip gzip = Gzip::unpack);

  /// From now on the contents are this text, as UTF-8.
  void decode_from(const Encoding& encoding);

  [[nodiscard]] File& file() const { return *file_; }
  [[nodiscard]] const std::string& name() const { return file_->name(); }
  [[nodiscard]] bool is_gzip() const { return gzip_; }
  [[nodiscard]] bool can_reopen() const { return file_->version().has_value(); }

  /// Whether the file's own bytes are the contents, so that they can be mapped.
  [[nodiscard]] bool is_plain() const { return can_reopen() && !gzip_ && !decoded_; }

  /// Of the file itself, or 0 for a pipe.
  [[nodiscard]] std::size_t size_on_disk() const { return can_reopen() ? file_->size() : 0; }

  /// Lets what is guessed of a pipe's text rest on the lines that come within a second.
  void guess_early() { guess_by_ = std::chrono::steady_clock::now() + std::chrono::seconds(1); }
  /// As `input().peek(count)`; but if guessing early, returns false rather than wait for a pipe
  /// past that second.
  [[nodiscard]] bool await(std::size_t count);
  /// The first 8 KiB, or all if there is less, or as many lines of text as guessing early needs.
  [[nodiscard]] std::string_view head();
  static constexpr std::size_t kFewestLines = 12;

  // Use only one of these.

  [[nodiscard]] BufferedInput& input() { return *input_; }

  /// Everything: mapped, or spooled first.
  [[nodiscard]] SharedBytes whole(const Progress& progress = {});

  /// Everything, mapped or unpacked into memory. It must be `size` bytes, as `header` implies.
  [[nodiscard]] SharedBytes exactly(std::size_t size, std::string_view header);

 private:
  static constexpr std::size_t kHeadBytes = 8192;

  std::shared_ptr<File> file_;
  std::unique_ptr<BufferedInput> input_;
  std::optional<std::chrono::steady_clock::time_point> guess_by_;
  bool gzip_ = false;
  bool decoded_ = false;
  bool must_be_utf8_ = false;
};

/// Reads all of `input`, which must be `size` bytes as `header` implies, into memory.
SharedBytes unpack_exactly(Input& input, std::size_t size, std::string_view name,
                           std::string_view header);

/// Throws a DataError that compares the two unless `found` is the size that `header` implies.
void require_size(std::size_t found, std::size_t implied, std::string_view name,
                  std::string_view header);

}  // namespace stoker
