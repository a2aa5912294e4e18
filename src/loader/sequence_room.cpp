#include "loader/sequence_room.hpp"

#include <algorithm>

#include "core/columns.hpp"
#include "loader/option_checks.hpp"

namespace stoker {

SequenceRoom room_for_sequences(const Requirements& needs, bool at_worst) {
  const Schema& schema = needs.data.schema();
  const SequenceSurvey& survey = needs.sequences;
  const std::int64_t rows = needs.batch_rows();
  const auto times_rows = [rows](std::size_t bytes) {
    return std::min(bytes, kMaxBatchBytes / rows) * rows;
  };
  SequenceRoom room;
  for (std::size_t field = 0; field < schema.size(); ++field) {
    if (!is_sequence(schema[field])) continue;
    const std::int64_t mean = survey.spreads[field].mean;
    const std::int64_t bound = most_items_needed(needs.transforms, field);
    const bool goes_by_bound = at_worst && !survey.is_exact && bound < kLongestSequence;
    const std::int64_t longest = goes_by_bound ? bound : survey.spreads[field].longest;
    // The sum of a batch's lengths is seldom this far above its mean.
    const std::int64_t each =
        at_worst ? longest : std::min(longest, mean + mean / 4 + longest / rows);
    room.values += times_rows(stored_value_bytes(std::min(each, bound), item_bytes(schema[field])));
    for (const FieldTransform& transform : needs.transforms) {
      if (!transform.varies() || transform.stored_field() != field) continue;
      const Padder& padder = *transform.padder();
      const std::int64_t usual = std::min(longest, 8 * mean);
      const std::int32_t width = padder.kept_of(padder.end_to_end || at_worst ? each : usual);
      const std::size_t bytes =
          times_rows(round_up(width, padder.multiple) * transform.item_bytes());
      room.varying += round_up(std::max<std::size_t>(bytes, 1), kColumnAlignment);
    }
  }
  return room;
}

bool plans_for_longest(const Requirements& needs, std::int64_t resident_rows) {
  return has_limit(needs.options) && (resident_rows > 0 || has_bounded_sequences(needs.transforms));
}

bool has_bounded_sequences(const std::vector<FieldTransform>& transforms) {
  bool any = false;
  for (const FieldTransform& transform : transforms) {
    if (transform.padder() == nullptr) continue;
    if (transform.padder()->longest == kLongestSequence) return false;
    any = true;
  }
  return any;
}

std::int64_t most_items_needed(const std::vector<FieldTransform>& transforms, std::size_t field) {
  std::int32_t most = 0;
  for (const FieldTransform& transform : transforms) {
    if (transform.padder() == nullptr || transform.stored_field() != field) continue;
    most = std::max(most, transform.padder()->longest);
  }
  return most;
}

}  // namespace stoker
