#pragma once

#include "sources/text/guess/guess_layout.hpp"
#include "sources/text/guess/label_counts.hpp"
#include "stoker/dataset.hpp"

namespace stoker {

Dataset index_text(TextFile file, const CsvOptions& options);

}  // namespace stoker
