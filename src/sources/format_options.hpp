#pragma once

#include "stoker/open.hpp"

// The member of OpenOptions for a format that has been found. Each throws OptionError if what it
// could use was given only to its sibling, since the file would then be read by guesses.
namespace stoker {

const CsvOptions& options_for_text(const OpenOptions& options, const std::filesystem::path& path);
const TarOptions& options_for_tar(const OpenOptions& options, const std::filesystem::path& path);
TableOptions options_for_table(const OpenOptions& options, const std::filesystem::path& path);

}  // namespace stoker
