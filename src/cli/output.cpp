#include "cli/output.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>
#include <system_error>

namespace stoker::cli {
namespace {

[[noreturn]] void refuse_output() {
  throw DataError(
      fmt::format("cannot write to standard output: {}.", std::generic_category().message(errno)));
}

}  // namespace

std::string flag_for(std::string_view name) {
  std::string option(name);
  const std::map<std::string, std::string> renamed = {{"overwrite", "--force"},
                                                      {"key_filter", "--key-prefix or --skip-keys"},
                                                      {"decoder", "decoder in C++"},
                                                      {"open_raw", "--raw"},
                                                      {"windows", "--window"},
                                                      {"windows.length", "--window"},
                                                      {"placement", "the loader's placement"},
                                                      {"memory", "the loader's memory limit"},
                                                      {"depth", "the loader's depth"}};
  if (const auto found = renamed.find(option); found != renamed.end()) return found->second;
  if (option.find("::") != std::string::npos) return option;  // only C++ has it
  std::ranges::replace(option, '_', '-');
  return "--" + option;
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) refuse_output();
}

void flush_output() {
  if (std::fflush(stdout) != 0) refuse_output();
}

void print_doubts(const Dataset& data) {
  for (const std::string& doubt : data.doubts_with(flag_for)) {
    std::fprintf(stderr, "stoker: doubt: %s\n", doubt.c_str());
  }
}

std::string mebibytes(std::size_t bytes) {
  constexpr std::size_t kMebibyte = std::size_t{1} << 20;
  if (bytes >= 1000 * kMebibyte) return fmt::format("{} MiB", bytes / kMebibyte);
  return fmt::format("{:.3g} MiB", static_cast<double>(bytes) / kMebibyte);
}

std::string dump(const Json& json) {
  std::string safe;
  // JSON allows DEL and the C1 controls, which a terminal would act on.
  for (const char letter : json.dump(2, ' ', false, Json::error_handler_t::replace)) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool c1_control = safe.ends_with('\xc2') && byte < 0xa0;
    if (c1_control) safe.pop_back();
    safe += c1_control || byte == 0x7f ? fmt::format("\\u{:04x}", byte) : std::string{letter};
  }
  return safe;
}

std::string shortened(std::string_view text, std::size_t most_bytes) {
  while (most_bytes < text.size() && (text[most_bytes] & 0xc0) == 0x80) ++most_bytes;
  return std::string(text.substr(0, most_bytes)) + (most_bytes < text.size() ? "..." : "");
}

std::string quoted_name(std::string_view name) { return dump(shortened(name, kMostNameBytes)); }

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
  const std::string gauge =
      total > 0
          ? fmt::format("[{:.<{}}] {}%", std::string(std::min(kWidth, done * kWidth / total), '#'),
                        kWidth, done * 100 / total)
          : fmt::format("{} samples", done);
  std::fprintf(stderr, "\r%s %s\x1b[K", activity_, gauge.c_str());
}

}  // namespace stoker::cli
