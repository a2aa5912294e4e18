#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/text.hpp"
#include "io/mapping.hpp"
#include "stoker/progress.hpp"

namespace stoker {

/// An Input whose coming bytes can be looked at before they are consumed.
class BufferedInput final : public Input {
 public:
  explicit BufferedInput(std::shared_ptr<Input> source) : source_(std::move(source)) {}

  /// All that is buffered, which is at least `count` bytes unless the input ends first. Valid until
  /// the next `peek` or `read`.
  std::string_view peek(std::size_t count);

  /// Whether nothing follows what is buffered.
  [[nodiscard]] bool has_ended() const { return ended_; }

  void consume(std::size_t count) { begin_ += count; }

  std::size_t read(std::span<std::byte> buffer) override;

 private:
  void make_room();

  std::shared_ptr<Input> source_;
  std::shared_ptr<std::byte> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool ended_ = false;
};

/// The most that deflate can shrink anything.
inline constexpr std::size_t kMaxDeflateRatio = 1032;

/// Unpacks all members of a gzip file. Messages call it `name`.
std::unique_ptr<Input> gunzip(std::unique_ptr<Input> packed, std::string name);

struct Encoding {
  std::string name;      ///< One that iconv knows, or "latin-1".
  bool guessed = false;  ///< Then a lone surrogate of UTF-16 becomes U+FFFD, and is no error.

  [[nodiscard]] bool is_utf8() const;
};

/// Turns `text` into UTF-8, for buffers with room for several characters. Messages call it `name`.
/// Throws OptionError for an unknown encoding.
std::unique_ptr<Input> decode(std::unique_ptr<BufferedInput> text, Encoding encoding,
                              std::string name);

/// Copies what is left of `input` to a nameless file in TMPDIR, and maps that. `progress` hears
/// only that nothing is done yet, so that it can cancel.
SharedBytes spool(Input& input, const Progress& progress);

}  // namespace stoker
