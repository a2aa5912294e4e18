#include "loader/saved_state.hpp"

#include <array>
#include <cstdio>

#include "harness.hpp"

// Input that ends in "check=" is given the right checksum, which a fuzzer would never find.
void stoker::fuzz::examine(std::string_view input) {
  static const StateFormat format(from_arrays({Array::own("data", std::vector<float>(100))}), {});
  std::string state(input);
  if (input.ends_with(" check=")) {
    unsigned long long hash = 0xcbf29ce484222325;
    for (const char byte : input.substr(0, input.size() - 7)) {
      hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    }
    std::array<char, 17> digits;
    std::snprintf(digits.data(), digits.size(), "%016llx", hash);
    state += digits.data();
  }
  const Position position = format.read(state);
  require(format.read(format.write(position)) == position);
}
