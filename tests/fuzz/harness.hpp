#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/gather.hpp"
#include "dataset/internals.hpp"
#include "stoker/stoker.hpp"

// Any input must give data or a stoker::Error. All else, other exceptions too, is a finding.
namespace stoker::fuzz {

/// Defined by each target.
void examine(std::string_view input);

inline void require(bool condition) {
  if (!condition) std::abort();
}

/// The path of a file in memory that holds `contents` until the next call.
inline std::filesystem::path as_file(std::string_view contents) {
  static const int descriptor = memfd_create("input", 0);
  require(ftruncate(descriptor, 0) == 0 &&
          pwrite(descriptor, contents.data(), contents.size(), 0) == std::ssize(contents));
  return "/proc/self/fd/" + std::to_string(descriptor);
}

/// The bytes of the first field of the first samples. Bad rows are left out.
inline std::string read_some(const Dataset& data) {
  const RowBuffer row(data.schema(), 1);
  const auto reader = source_of(data)->open({});
  Scratch scratch;
  std::string bytes;
  for (int i = 0; i < 64 && (!data.has_size() || i < data.size()); ++i) {
    try {
      if (read_packed(*reader, i, 1, row.columns(), scratch) == 0) break;
      bytes.append(reinterpret_cast<const char*>(row.columns().at(0, 0)),
                   std::min<std::size_t>(row.columns().row_bytes(0), 4096));
    } catch (const DataError&) {
      continue;
    }
  }
  return bytes;
}

}  // namespace stoker::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers,readability-identifier-naming): libFuzzer's entry
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    stoker::fuzz::examine({reinterpret_cast<const char*>(bytes), size});
  } catch (const stoker::Error& error) {
    stoker::fuzz::require(std::string_view(error.what()).size() < 8192);
  }
  return 0;
}
