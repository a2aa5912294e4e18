#include "transform/padding_options.hpp"

#include "core/convert.hpp"
#include "core/messages.hpp"

namespace stoker {

Padder checked_padding(const Transform& transform, DType dtype) {
  constexpr std::int64_t kMost = 1 << 30;
  const Padding& padding = transform.padding;
  const std::string subject =
      formatted("the {} of {}", Option("padding"), in_quotes(transform.field));
  const auto refuse = [&](const std::string& why) { return option_error("{}: {}", subject, why); };
  require_within(subject, Option("length"), padding.length, 0, kMost);
  require_within(subject, Option("max_length"), padding.max_length, 0, kMost);
  require_within(subject, Option("multiple"), padding.multiple, 1, kMost);
  if (padding.length > 0 && padding.max_length > 0) {
    throw refuse(
        formatted("it has both {} and {}. Set one.", Option("length"), Option("max_length")));
  }
  const std::int64_t limit = padding.length + padding.max_length;
  if (padding.truncate && limit == 0) {
    throw refuse(formatted("{} has no length to cut to. Set {} or {}.", Option("truncate"),
                           Option("length"), Option("max_length")));
  }
  if (padding.none && padding.length > 0) {
    throw refuse(formatted("{} contradicts {}. For a limit, set {}.", Option("length"),
                           Option("none"), Option("max_length")));
  }
  if (padding.none && (padding.multiple > 1 || padding.value != 0)) {
    throw refuse(formatted("{} contradicts {}. Leave one out.",
                           Option(padding.multiple > 1 ? "multiple" : "value"), Option("none")));
  }
  if (limit % padding.multiple != 0) {
    throw refuse(formatted("{} is {}, which is no multiple of {}. Set it to {}, or change {}.",
                           Option(padding.length > 0 ? "length" : "max_length"), limit,
                           padding.multiple, round_up(limit, padding.multiple),
                           Option("multiple")));
  }
  const std::optional<std::uint64_t> bits = element_bits(padding.value, dtype);
  if (!bits) {
    throw refuse(formatted("{} is {}, which {} cannot hold. Give another, or set {}.",
                           Option("value"), padding.value, dtype, Option("dtype")));
  }
  return {static_cast<std::int32_t>(limit > 0 ? limit : kLongestSequence),
          static_cast<std::int32_t>(padding.length),
          static_cast<std::int32_t>(padding.multiple),
          padding.none,
          padding.truncate,
          *bits};
}

}  // namespace stoker
