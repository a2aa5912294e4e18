#include "cli/output.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <map>
#include <system_error>

namespace stoker::cli {
namespace {

[[noreturn]] void refuse_output() {
  throw DataError("cannot write to standard output: " + std::generic_category().message(errno) +
                  ".");
}

}  // namespace

std::string flag_for(std::string_view name) {
  std::string option(name);
  const std::map<std::string, std::string> renamed = {{"overwrite", "--force"},
                                                      {"key_filter", "--key-prefix"},
                                                      {"decoder", "decoder in C++"},
                                                      {"placement", "the loader's placement"},
                                                      {"memory", "the loader's memory limit"},
                                                      {"depth", "the loader's depth"}};
  if (const auto found = renamed.find(option); found != renamed.end()) return found->second;
  std::ranges::replace(option, '_', '-');
  return "--" + option;
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) refuse_output();
}

void flush_output() {
  if (std::fflush(stdout) != 0) refuse_output();
}

std::string rounded(double number, int digits) {
  std::array<char, 32> text;
  return {text.data(),
          std::to_chars(text.begin(), text.end(), number, std::chars_format::general, digits).ptr};
}

std::string mebibytes(std::size_t bytes) {
  constexpr std::size_t kMebibyte = std::size_t{1} << 20;
  if (bytes >= 1000 * kMebibyte) return std::to_string(bytes / kMebibyte) + " MiB";
  return rounded(static_cast<double>(bytes) / kMebibyte, 3) + " MiB";
}

std::string json_string(std::string_view text, std::size_t most_bytes) {
  std::string json = "\"";
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (at >= most_bytes && (byte & 0xc0) != 0x80) return json + "...\"";
    const bool c1_control =
        byte == 0xc2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xa0;
    if (c1_control) byte = static_cast<unsigned char>(text[++at]);
    if (byte < 0x20 || byte == 0x7f || c1_control) {
      json += {'\\', 'u', '0', '0', "0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    } else {
      if (byte == '"' || byte == '\\') json += '\\';
      json += text[at];
    }
  }
  return json + '"';
}

ProgressBar::ProgressBar(const char* activity)
    : activity_(activity), on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::update(std::int64_t done, std::int64_t total) {
  if (!on_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_ < std::chrono::milliseconds(100)) return;
  last_ = now;
  shown_ = true;
  constexpr std::int64_t kWidth = 30;
  std::string gauge = std::to_string(done) + " samples";
  if (total > 0) {
    const std::int64_t filled = std::min(kWidth, done * kWidth / total);
    gauge = '[' + std::string(filled, '#') + std::string(kWidth - filled, '.') + "] " +
            std::to_string(done * 100 / total) + '%';
  }
  std::fprintf(stderr, "\r%s %s\x1b[K", activity_, gauge.c_str());
}

}  // namespace stoker::cli
