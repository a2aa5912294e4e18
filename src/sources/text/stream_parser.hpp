#pragma once

#include <memory>

#include "core/row_source.hpp"
#include "sources/text/line_cutter.hpp"
#include "sources/text/parse/row_parser.hpp"

namespace stoker {

/// A reader that cuts on one thread at a time, and parses on all that `access` allows. `parser`
/// must outlive it.
std::unique_ptr<Reader> parse_stream(LineCutter cutter, const RowParser& parser,
                                     const Access& access);

}  // namespace stoker
