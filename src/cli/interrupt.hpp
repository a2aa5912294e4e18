#pragma once

#include <filesystem>
#include <vector>

namespace stoker::cli {

/// From now on SIGINT, SIGTERM and SIGHUP first remove what this process has written towards
/// `outputs`, and then end it as usual. Call it once, on the thread that writes. Empty paths and
/// signals that are ignored, as under nohup, are passed over.
void clean_up_on_interrupt(const std::vector<std::filesystem::path>& outputs);

}  // namespace stoker::cli
