#pragma once

#include <exception>
#include <string>

#include "io/input_file.hpp"
#include "sources/text/text_layout.hpp"
#include "stoker/csv.hpp"

namespace stoker {

/// A file that is ready to be read from its start, and what its first lines have shown.
struct TextFile {
  InputFile contents;
  TextLayout layout;
  std::string sampled_rows;  ///< The samples among those lines.
  bool sampled_all = false;
  std::exception_ptr dead_end;  ///< Set if it is known already that the end cannot be reached.
};

/// Guesses what `options` leave open. Errors: DataError, OptionError.
TextFile examine_text(InputFile file, const CsvOptions& options);

/// Makes the contents of `file` UTF-8, unless they are taken for it. Returns their encoding.
std::string decode_text(InputFile& file, const CsvOptions& options);

}  // namespace stoker
