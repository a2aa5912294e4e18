#pragma once

#include <filesystem>
#include <string_view>

#include "io/input_file.hpp"
#include "stoker/dataset.hpp"

namespace stoker {

inline constexpr std::string_view kMegatronMagic{"MMIDIDX\0\0", 9};

/// The index that `path` stands for, if it is Megatron's .bin or a pair's common name; else `path`.
std::filesystem::path megatron_index_or(const std::filesystem::path& path);

/// `index` starts with kMegatronMagic.
Dataset read_megatron(InputFile index);
/// The same once both files are at hand. `name` and `values_name` are theirs, for messages.
Dataset megatron_dataset(SharedBytes index, SharedBytes values, std::string name,
                         std::string values_name);

/// llm.c's file, or Megatron's index.
Dataset read_tokens(InputFile file);

}  // namespace stoker
