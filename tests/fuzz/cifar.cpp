#include "harness.hpp"

// Through `open`, so that telling formats apart is tried too.
void stoker::fuzz::examine(std::string_view input) {
  const std::filesystem::path path = as_file(input);
  read_some(input.size() % 5 == 0 ? open(path) : open_cifar(path));
}
