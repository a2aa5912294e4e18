#include "stoker/dataset.hpp"

#include <algorithm>

#include "core/gather.hpp"
#include "core/messages.hpp"
#include "core/read_ahead.hpp"
#include "core/sequences.hpp"
#include "dataset/internals.hpp"
#include "dataset/sample_frame.hpp"
#include "dataset/shelves.hpp"

namespace stoker {
namespace {

void require_row(const RowSource& source, std::int64_t row, std::string_view operation) {
  if (row >= 0 && row < source.size().value_or(INT64_MAX)) return;
  throw option_error("{}: {} has no row {}. Rows count from 0{}.", operation, source.title(), row,
                     source.size() ? formatted(", and it has {}", *source.size()) : "");
}

}  // namespace

Dataset::Dataset(Internal /*tag*/, SourcePtr source)
    : source_(std::move(source)), shelves_(std::make_shared<Shelves>()) {
  check_schema(schema(), source_->has_pictures());
  if (has_size() && size() < 0) {
    throw option_error("Dataset: the source gives its size as {}.", size());
  }
}

const Schema& Dataset::schema() const& { return source_->schema(); }
bool Dataset::has_size() const { return source_->size().has_value(); }
std::vector<std::string> Dataset::class_names() const { return source_->class_names(); }
Vocabularies Dataset::vocabularies() const { return source_->vocabularies(); }

std::int64_t Dataset::size() const {
  if (has_size()) return *source_->size();
  throw option_error(
      "{} is read forwards only, so its size is unknown. Use an indexed source, such as open_csv.",
      source_->title());
}

std::string Dataset::describe() const { return describe_with(in_backticks); }

std::string Dataset::describe_with(const OptionSpelling& spelling) const {
  std::string text = formatted("{}\n  samples: {}", source_->describe(),
                               has_size() ? std::to_string(size()) : "unknown until read");
  for (const Field& field : schema()) text += formatted("\n  field {}", field);
  return spell_options(text, spelling);
}

std::vector<std::string> Dataset::doubts() const { return doubts_with(in_backticks); }

std::vector<std::string> Dataset::doubts_with(const OptionSpelling& spelling) const {
  const std::string text = describe_with(spelling);
  std::vector<std::string> doubts;
  for (auto at = text.find(kDoubtStart); at != std::string::npos; at = text.find(kDoubtStart, at)) {
    at += kDoubtStart.size();
    std::string doubt = text.substr(at, text.find('\n', at) - at);
    if (std::ranges::count(doubts, doubt) == 0) doubts.push_back(std::move(doubt));
  }
  return doubts;
}

Sample Dataset::read(std::int64_t row) const {
  static_cast<void>(size());  // a stream has no row to go to
  require_row(*source_, row, "read");
  const RowBuffer buffer(schema(), 1);
  Scratch scratch;
  read_packed(*source_->open({}), row, 1, buffer.columns(), scratch);
  Scratch::Frame memory(scratch);
  SampleFrame frame(schema(), scratch.arena());
  frame.decode_into(memory);
  for (std::size_t field = 0; field < schema().size(); ++field) {
    frame.point_at_values(field, buffer.columns().at(field, 0));
  }
  try {
    return frame.sample();
  } catch (const DataError&) {
    Fault::caught().raise(row);
  }
}

std::string Dataset::origin(std::int64_t row) const {
  require_row(*source_, row, "origin");
  return source_->origin(row);
}

std::int64_t for_each_chunk(const Dataset& data, const Progress& progress,
                            const std::function<void(const Chunk&)>& use) {
  constexpr std::size_t kChunkBytes = std::size_t{1} << 20;
  const auto capacity =
      std::clamp<std::int64_t>(kChunkBytes / working_bytes(*source_of(data)), 1,
                               has_sequences(data.schema()) ? kMaxRowsPerRead : 4096);
  const RowBuffer buffer(data.schema(), capacity);
  const auto reader = source_of(data)->open({});
  Scratch scratch;
  ReadAhead ahead(*source_of(data), survey_files(*source_of(data), Pass::in_order));
  const std::int64_t size = source_of(data)->size().value_or(INT64_MAX);
  for (std::int64_t done = 0;; done += capacity) {
    ahead.before_reading_in_order(done, capacity, size);
    const std::size_t rows =
        read_packed(*reader, done, std::min(capacity, size - done), buffer.columns(), scratch);
    if (rows == 0) return done;
    use({buffer.columns().rows(0, rows), done, rows});
    const std::int64_t end = done + static_cast<std::int64_t>(rows);
    if (progress) progress(end, data.has_size() ? size : 0);
    if (std::cmp_less(rows, capacity)) return end;
  }
}

}  // namespace stoker
