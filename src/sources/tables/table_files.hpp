#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sources/formats.hpp"
#include "sources/tables/table.hpp"

// Tables in files. `format` is Format::parquet or Format::arrow. Errors: DataError, OptionError.
namespace stoker::tables {

/// The files of a table, in order.
struct PartList {
  Format format;
  std::filesystem::path path;    ///< As it was given.
  std::filesystem::path folder;  ///< Below which folders may name columns.
  std::vector<std::filesystem::path> files{};
  std::string doubts{};  ///< Lines for the description.
};

/// Those of a folder or a pattern, in `format` or else in whichever it has. Nothing if it has none.
std::optional<PartList> list_parts(const std::filesystem::path& path,
                                   std::optional<Format> format = {});

Dataset open_parts(const PartList& list, const TableOptions& options);
Dataset read_table(InputFile file, Format format, const TableOptions& options);

/// Adds the columns that folders such as `year=2024` name. There is a part for each of the files.
void add_partition_columns(const PartList& list, std::vector<Part>& parts);

// In library/, or without_arrow.cpp. They fill in the columns, the pieces and how to read them.
void examine_parquet(Part& part);
void examine_ipc(Part& part);

}  // namespace stoker::tables
