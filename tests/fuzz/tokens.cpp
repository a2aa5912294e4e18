#include "sources/sequences/tokens.hpp"

#include "core/messages.hpp"
#include "core/text.hpp"
#include "harness.hpp"

// Megatron's index comes after a byte that gives the size of its values, and those values.
void stoker::fuzz::examine(std::string_view input) {
  const std::size_t end = input.empty() ? 0 : 1 + static_cast<unsigned char>(input[0]);
  if (!input.substr(std::min(end, input.size())).starts_with(kMegatronMagic)) {
    read_some(open_tokens(as_file(input)));
    read_some(open_raw(as_file(input), {"data", DType::u16}));
    return;
  }
  const Dataset data =
      megatron_dataset({as_bytes(input.substr(end)), nullptr},
                       {as_bytes(input.substr(1, end - 1)), nullptr}, "idx", "bin");
  read_some(data.pack({.length = 3, .split = true}));
  read_some(data.windows({.length = 2, .shift = 1}));
  read_some(data.subset({data.size() - 1, 0}).windows({.length = 2}));
}
