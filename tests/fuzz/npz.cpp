#include "harness.hpp"

void stoker::fuzz::examine(std::string_view input) { read_some(open_npz(as_file(input))); }
