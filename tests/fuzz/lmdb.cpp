// Whole databases. The first byte chooses the options.
#include "harness.hpp"

void stoker::fuzz::examine(std::string_view input) {
  if (input.empty()) return;
  LmdbOptions options{.database = (input[0] & 1) != 0 ? "a" : ""};
  if ((input[0] & 2) != 0) {
    options.schema = {{"data", DType::u8, {}}};
    options.decoder = [](std::string_view key, std::span<const std::byte> value, Columns out) {
      out[0][0] = std::byte(std::ranges::count(key, 'a') + std::ranges::count(value, std::byte{1}));
    };
  }
  const Dataset data = open_lmdb(as_file(input.substr(1)), options);
  if (sample_bytes(data.schema()) <= 1 << 20) read_some(data);
}
