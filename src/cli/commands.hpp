#pragma once

#include <filesystem>
#include <stoker/stoker.hpp>
#include <string>

#include "cli/source.hpp"

// The commands. Each throws stoker::Error.
namespace stoker::cli {

void info(const SourceFlags& source, std::optional<Layout> stored_layout, bool json);
void cat(const SourceFlags& source, LoaderOptions options);
void show(const SourceFlags& source, LoaderOptions options, const std::filesystem::path& png);
void bench(const SourceFlags& source, LoaderOptions options, double seconds);
void devices();

struct ConvertFlags {
  std::string output;
  std::string format;  ///< By the output's name if empty.
  std::string labels_output;
  bool force = false;
  bool shuffle = false;
  std::uint64_t seed = 0;
};

void convert(const SourceFlags& source, const ConvertFlags& flags);

}  // namespace stoker::cli
