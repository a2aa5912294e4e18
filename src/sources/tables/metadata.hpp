#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sources/tables/column_types.hpp"

// The JSON that pandas and Hugging Face keep with a table. Errors: DataError.
namespace stoker::tables {

inline constexpr std::size_t kMaxMetadataBytes = std::size_t{64} << 20;
inline constexpr int kMaxMetadataDepth = 64;

/// Notes what one entry of a schema's metadata says about `columns`.
void apply_metadata(std::string_view key, std::string_view value, std::vector<TableColumn>& columns,
                    std::string_view file);

/// The names of the parts in the text of a `state.json`, in order. None if it is another tool's.
std::vector<std::string> parts_in_state(std::string_view text, std::string_view file);

}  // namespace stoker::tables
