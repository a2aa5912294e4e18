#include "loader/sequence_survey.hpp"

#include <algorithm>
#include <numeric>

#include "core/gather.hpp"
#include "core/parallel_pass.hpp"
#include "loader/option_checks.hpp"

namespace stoker {
namespace {

using Spreads = std::vector<SequenceSurvey::Spread>;

Spreads spreads_of(const Lengths& lengths) {
  Spreads spreads;
  for (const std::vector<std::int32_t>& own : lengths.of_field) {
    const std::int64_t sum = std::reduce(own.begin(), own.end(), std::int64_t{0});
    spreads.push_back({divide_up(sum, lengths.rows), own.empty() ? 0 : std::ranges::max(own)});
  }
  return spreads;
}

// Of rows from all over the source. What fails is left for the batch that needs it.
Lengths sampled_lengths(const SourcePtr& source, std::int64_t count) {
  const Schema& schema = source->schema();
  const std::int64_t size = *source->size();
  Lengths lengths{std::min(count, size), std::vector<std::vector<std::int32_t>>(schema.size()), {}};
  const SourcePtr noting =
      visiting_sequences(source, [&](std::size_t field, std::int64_t /*row*/, SequenceRef ref) {
        lengths.of_field[field].push_back(static_cast<std::int32_t>(ref.length));
        return ref;
      });
  const auto reader = noting->open({});
  const RowBuffer buffer(schema, 1);
  Scratch scratch;
  for (std::int64_t i = 0; i < lengths.rows; ++i) {
    read_packed(*reader, size / lengths.rows * i, 1, buffer.columns(), scratch, &lengths.faults);
  }
  return lengths;
}

// Rows that have to be made may be slow, so they are read for this only if much depends on it.
Spreads guessed_spreads(const SourcePtr& source, bool decides_placement) {
  if (source->size() && source->storage().cheap) return spreads_of(sampled_lengths(source, 64));
  if (decides_placement) return spreads_of(sampled_lengths(source, 8));
  Spreads spreads;
  for (const Field& field : source->schema()) {
    const std::int64_t length =
        divide_up(kUsualSequenceBytes, static_cast<std::int64_t>(item_bytes(field)));
    spreads.push_back(is_sequence(field) ? SequenceSurvey::Spread{length, 2 * length}
                                         : SequenceSurvey::Spread{});
  }
  return spreads;
}

std::vector<std::size_t> starts_within(const Schema& schema, const Lengths& lengths,
                                       std::size_t room) {
  std::vector<std::size_t> starts{0};
  for (std::int64_t row = 0; row < lengths.rows && starts.back() <= room; ++row) {
    starts.push_back(starts.back());
    for (std::size_t field = 0; field < schema.size(); ++field) {
      if (!is_sequence(schema[field])) continue;
      starts.back() += stored_value_bytes(lengths.of_field[field][row], item_bytes(schema[field]));
    }
  }
  return starts;
}

}  // namespace

SequenceSurvey survey_sequences(const SourcePtr& source, const LoaderOptions& options,
                                std::size_t room) {
  const Schema& schema = source->schema();
  if (!has_sequences(schema)) return {};
  const bool must_stay = options.placement == Placement::resident;
  const bool groups = options.group_by_length > 0;
  SequenceSurvey survey;
  if (!groups && !must_stay && (room == 0 || !has_limit(options))) {
    survey.spreads = guessed_spreads(source, room > 0);
    double bytes = 0;
    for (std::size_t field = 0; field < schema.size(); ++field) {
      bytes += static_cast<double>(survey.spreads[field].mean * item_bytes(schema[field]));
    }
    const auto rows = static_cast<double>(source->size().value_or(0));
    if (room == 0 || bytes * rows > 2 * static_cast<double>(room)) return survey;
  }
  // Under a limit the ring is made for the longest, since it will have no room to grow.
  const bool all = groups || must_stay || (has_limit(options) && source->storage().cheap);
  survey.lengths = std::make_shared<const Lengths>(
      measure_lengths(source, options.threads.value_or(ParallelPass::usual_threads()),
                      options.progress, all ? SIZE_MAX : room));
  survey.spreads = spreads_of(*survey.lengths);
  survey.is_exact = survey.lengths->rows == source->size() && source->augments() == 0;
  if (room > 0) survey.starts = starts_within(schema, *survey.lengths, must_stay ? SIZE_MAX : room);
  return survey;
}

}  // namespace stoker
