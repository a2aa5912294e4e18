#include "sources/format_options.hpp"

#include "core/messages.hpp"

namespace stoker {
namespace {

template <class Options>
bool tells_of_columns(const Options& options) {
  const bool has_dtypes = std::optional<DType>(options.dtype).value_or(DType::f32) != DType::f32 ||
                          options.label_dtype || options.target_dtype != DType::f32;
  return has_dtypes || options.label.columns || !options.data.empty() ||
         !options.categorical.empty() || !options.skip.empty() || !options.shape.empty() ||
         options.missing || !options.classes.empty() || !options.vocabularies.empty();
}

bool tells_of_pictures(const PictureOptions& options) {
  return options.pixels != Pixels::rgb || !options.classes.empty() || options.exif_orientation ||
         options.bgr;
}

[[noreturn]] void refuse_member(const std::filesystem::path& path, const char* format,
                                const char* given, const char* wanted) {
  throw option_error("{} is {}, on which the options in {} have no effect. Give them in {}.",
                     quoted_path(path), format, Option(given), Option(wanted));
}

}  // namespace

const CsvOptions& options_for_text(const OpenOptions& options, const std::filesystem::path& path) {
  if (tells_of_columns(options.table) && !tells_of_columns(options.csv)) {
    refuse_member(path, "text", "table", "csv");
  }
  return options.csv;
}

const TarOptions& options_for_tar(const OpenOptions& options, const std::filesystem::path& path) {
  if (tells_of_pictures(options.pictures) && !tells_of_pictures(options.tar.pictures)) {
    refuse_member(path, "tar", "pictures", "tar.pictures");
  }
  return options.tar;
}

TableOptions options_for_table(const OpenOptions& options, const std::filesystem::path& path) {
  TableOptions table = options.table;
  if (tells_of_columns(options.csv) && !tells_of_columns(table)) {
    refuse_member(path, "a table", "csv", "table");
  }
  if (tells_of_pictures(options.pictures) && !tells_of_pictures(table.pictures)) {
    refuse_member(path, "a table", "pictures", "table.pictures");
  }
  if (options.stream) table.stream = true;
  return table;
}

}  // namespace stoker
