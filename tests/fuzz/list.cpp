// A list of pictures. Its first line is given, and names the list itself, which is never decoded.
#include "harness.hpp"
#include "sources/pictures/listing.hpp"

void stoker::fuzz::examine(std::string_view input) {
  static_cast<void>(looks_like_list(input));
  if (input.empty()) return;
  const std::string name = as_file("").filename();
  const char* const label = input[0] % 3 == 0 ? " 1\n" : input[0] % 3 == 1 ? " cat\n" : "\n";
  const Listing listing =
      read_list(InputFile(as_file(name + label + std::string(input.substr(1)))), {});
  for (const Listing::Entry& entry : listing.entries) {
    require(*listing.names.at(entry.name) != '\0');
    require(listing.classes.empty() ||
            (entry.label >= 0 && entry.label < std::ssize(listing.classes)));
  }
}
