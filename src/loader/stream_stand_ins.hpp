#pragma once

#include <memory>

#include "core/row_source.hpp"

namespace stoker {

/// A pass over a stream in which each bad row has the bytes of a good one, as its Fault says. A
/// stream cannot go back, so that is one of a few that were kept, at random, from those before it.
/// `schema` is that of `pass`.
std::unique_ptr<Reader> with_stand_ins(std::unique_ptr<Reader> pass, const Schema& schema,
                                       std::int64_t max_bad_rows);

}  // namespace stoker
