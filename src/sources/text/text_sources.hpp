#pragma once

#include "sources/text/label_census.hpp"
#include "sources/text/text_layout.hpp"
#include "stoker/dataset.hpp"

namespace stoker {

Dataset index_text(TextFile file, const CsvOptions& options);

}  // namespace stoker
