// Whether text is indexed or streamed.
#include "sources/formats.hpp"
#include "sources/text/text_scan.hpp"
#include "sources/text/text_sources.hpp"

namespace stoker {
namespace {

// A stream cannot number names that it has not seen.
bool has_unlisted_names(const TextFile& file, const CsvOptions& options) {
  return (!options.categorical.empty() && options.vocabularies.empty()) ||
         scan_text(file.sampled_rows, file.sampled_all, file.layout, options)
             .labels.needs_classes();
}

}  // namespace

Dataset open_csv(const std::filesystem::path& path, const CsvOptions& options) {
  return index_text(examine_text(InputFile(path), options), options);
}

Dataset stream_csv(const std::filesystem::path& path, const CsvOptions& options) {
  InputFile file(path);
  file.guess_early();
  return read_text_forwards(std::move(file), options);
}

Dataset read_text_forwards(InputFile file, const CsvOptions& options) {
  return stream_text(examine_text(std::move(file), options), options);
}

Dataset read_text(InputFile file, const CsvOptions& options) {
  TextFile text = examine_text(std::move(file), options);
  const bool indexed = text.contents.can_reopen() || has_unlisted_names(text, options);
  return (indexed ? index_text : stream_text)(std::move(text), options);
}

}  // namespace stoker
