#pragma once

#include <CLI/CLI.hpp>
#include <stoker/stoker.hpp>

#include "cli/source.hpp"

// Groups of flags that several commands take. What they fill must outlive the parsing.
namespace stoker::cli {

void add_source_flags(CLI::App& command, SourceFlags& flags);
void add_order_flags(CLI::App& command, LoaderOptions& options);
void add_layout_flag(CLI::App& command, std::optional<Layout>& stored_layout);

/// These fill the one transform of `options`.
void add_batch_flags(CLI::App& command, LoaderOptions& options);

}  // namespace stoker::cli
