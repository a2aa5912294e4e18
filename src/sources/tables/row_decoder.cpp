#include "sources/tables/row_decoder.hpp"

#include <memory_resource>

#include "core/sequences.hpp"
#include "core/text.hpp"
#include "sources/columns/column_doubts.hpp"

namespace stoker::tables {
namespace {

PictureOptions picture_options(const Table& table, const TableOptions& options,
                               const Field& field) {
  PictureOptions chosen = options.pictures;
  if (chosen.root.empty()) chosen.root = table.folder.empty() ? "." : table.folder;
  if (field.name == "label") {  // a mask
    chosen.pixels = Pixels::stored;
    chosen.bgr = false;
  }
  return chosen;
}

}  // namespace

RowDecoder::RowDecoder(Table table, const TableOptions& options)
    : table_(std::move(table)),
      missing_(options.missing),
      choice_(choose_columns(table_, options)) {
  const Batch start = first_batch();
  fields_ = plan_fields(table_, choice_, start, options);
  for (const FieldPlan& plan : fields_) {
    Field& field = schema_.emplace_back(plan.field);
    auto& pictures = pictures_.emplace_back();
    if (plan.form != Form::picture) continue;
    field = {field.name, DType::u8, {3, kVariable, kVariable}};
    pictures = std::make_unique<ColumnPictures>(
        picture_options(table_, options, field),
        [this, column = plan.first_column](std::int64_t row) { return place_of(row, column); });
  }
  check_schema(schema_, true);
  numbering_ = number_names(table_, choice_, fields_, options);
  for (const FieldPlan& plan : fields_) {
    // A missing label must not pass for a named class.
    const bool is_a_class = plan.form == Form::classes && missing_ >= 0 &&
                            missing_ < static_cast<double>(numbering_.class_names.size());
    const bool notes_missing =
        plan.field.name == "label" && doubts_missing_labels(missing_, choice_.data > 0);
    writers_.emplace_back(plan.field.dtype, is_a_class ? std::nullopt : missing_, notes_missing);
  }
  try_first_rows(start);
}

Batch RowDecoder::first_batch() const {
  if (!table_.start_of_one_pass) return *read(pieces_of(table_)[0]).next();
  return bind_batch(table_, 0, choice_.places[0], table_.start_of_one_pass, 0);
}

void RowDecoder::try_first_rows(const Batch& start) {
  constexpr std::size_t kTrialBytes = std::size_t{1} << 20;
  const std::int64_t most = std::clamp<std::int64_t>(kTrialBytes / sample_bytes(schema_), 1, 256);
  const std::int64_t rows = std::min(start.rows.count, most);
  const RowBuffer buffer(schema_, rows);
  std::pmr::monotonic_buffer_resource memory;
  std::size_t taken = 0;
  const TakeBytes take = [&](std::size_t count) {
    taken += count;
    return static_cast<std::byte*>(memory.allocate(count, 1));
  };
  decode(start, {0, rows}, buffer.columns(), take, first_findings_);
  bytes_per_row_ = static_cast<double>(sample_bytes(schema_)) +
                   static_cast<double>(taken) / static_cast<double>(rows);
  for (std::size_t field = 0; field < schema_.size(); ++field) {
    if (!pictures_[field]) continue;
    schema_[field] = pictures_[field]->files().settle(
        schema_[field].name, rows,
        [&](std::int64_t row) { return load<PictureRef>(buffer.columns().at(field, row)); });
  }
}

void RowDecoder::close(bool keeps_files) {
  for (Part& part : table_.parts) {
    part.read = {};
    if (!keeps_files) part.contents = {};
  }
}

std::vector<std::string> RowDecoder::column_names(std::size_t field) const {
  const FieldPlan& plan = fields_[field];
  std::vector<std::string> names;
  if (is_variable(schema_[field])) return names;
  for (std::size_t column = plan.first_column; const Shape& shape : plan.shapes) {
    const std::string& name = choice_.columns[column++].column->name;
    for (std::int64_t i = 0; i < elements_in(shape); ++i) {
      names.push_back(shape.empty() ? name : formatted("{}[{}]", name, i));
    }
  }
  return names;
}

void RowDecoder::decode(const Batch& batch, Span span, const ColumnSet& out, const TakeBytes& take,
                        Findings& findings) const try {
  findings.begin({batch.rows.first + span.first, span.count});
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    const Job job{batch, span, field, out, take, findings};
    switch (fields_[field].form) {
      case Form::numbers:
        decode_numbers(job);
        break;
      case Form::sequence:
        decode_sequences(job);
        break;
      case Form::picture:
        decode_pictures(job);
        break;
      case Form::categories:
        decode_categories(job);
        break;
      case Form::classes:
        decode_classes(job);
        break;
    }
  }
  findings.end();
} catch (const Malformed& malformed) {
  refuse_malformed(table_.parts[batch.part], malformed);
}

// Columns become rows in tiles that stay in the nearest cache.
void RowDecoder::decode_numbers(const Job& job) const {
  constexpr std::size_t kTileBytes = std::size_t{24} << 10;
  const FieldPlan& plan = fields_[job.field];
  const NumberWriter& writer = writers_[job.field];
  const std::size_t stride = job.out.row_bytes(job.field);
  const std::int64_t tile = std::max<std::int64_t>(kTileBytes / stride / 16 * 16, 16);
  for (std::int64_t done = 0; done < job.span.count; done += tile) {
    const Span span{job.span.first + done, std::min(tile, job.span.count - done)};
    std::byte* out = job.out.at(job.field, done);
    for (std::size_t column = plan.first_column; const Shape& shape : plan.shapes) {
      const Cells& cells = job.batch.columns[column];
      if (shape.empty()) {
        writer.write_scalars(cells, span, out, stride, job.where(column, done, 1));
      }
      for (std::int64_t i = 0; i < span.count && !shape.empty(); ++i) {
        writer.write_flat(cells, {span.first + i, 1}, shape, out + i * stride,
                          job.where(column, done + i));
      }
      out += elements_in(shape) * size_of(plan.field.dtype);
      ++column;
    }
  }
}

void RowDecoder::decode_categories(const Job& job) const {
  job.findings.categories.resize(choice_.categories);
  std::string room;
  for (std::size_t element = 0; element < choice_.categories; ++element) {
    const Cells& cells = job.batch.columns[choice_.data + element];
    Findings::Acquaintance& met = job.findings.categories[element];
    for (std::int64_t i = 0; i < job.span.count; ++i) {
      const auto name = cells.name(job.span.first + i, room);
      const std::int32_t number = name ? numbering_.vocabularies[element].number_of(*name) : 0;
      store(job.out.at(job.field, i) + element * sizeof number, number);
      met.knows_one = met.knows_one || number > 0;
      if (name && !met.knows_one && !met.stranger) met.stranger = *name;
    }
  }
}

void RowDecoder::decode_classes(const Job& job) const {
  const std::size_t column = fields_[job.field].first_column;
  const Cells& cells = job.batch.columns[column];
  const std::vector<std::string>& stored = choice_.columns[column].column->class_names;
  const NumberWriter& writer = writers_[job.field];
  std::string room;
  for (std::int64_t i = 0; i < job.span.count; ++i) {
    const Whereabouts where = job.where(column, i);
    std::byte* const out = job.out.at(job.field, i);
    const auto name = cells.name(job.span.first + i, room);
    // Hugging Face stores -1 for a sample with no label.
    if (!name || (!stored.empty() && name == "-1")) {
      writer.write_missing(1, out, where);
      continue;
    }
    std::int64_t number = stored.empty()
                              ? numbering_.classes.number_of(*name) - 1
                              : narrow<std::int64_t>(cells.number(job.span.first + i).as_double());
    if (!stored.empty() && (number < 0 || number >= std::ssize(stored))) number = -1;
    const bool is_renamed = !stored.empty() && !numbering_.keeps_class_numbers && number >= 0;
    const std::string_view shown = is_renamed ? stored[number] : *name;
    if (is_renamed) number = numbering_.classes.number_of(shown) - 1;
    if (number < 0) {
      where.report(0, Flaw::unknown_class, in_quotes(shown));
    } else {
      writer.write(Number::of(DType::i64, number), out, where);
    }
  }
}

bool RowDecoder::stays_in_file(const Job& job, const std::byte* start) const {
  const std::span file = table_.parts[job.batch.part].contents.bytes;
  const bool stays =
      std::less_equal()(file.data(), start) && std::less()(start, file.data() + file.size());
  job.findings.points_into_file |= stays;
  return stays;
}

void RowDecoder::decode_sequences(const Job& job) const {
  const FieldPlan& plan = fields_[job.field];
  const NumberWriter& writer = writers_[job.field];
  const Cells& cells = job.batch.columns[plan.first_column];
  const std::size_t each = item_bytes(plan.field);
  for (std::int64_t i = 0; i < job.span.count; ++i) {
    const Whereabouts where = job.where(plan.first_column, i);
    const bool is_null = cells.is_null(job.span.first + i);
    const Span items = is_null ? Span{0, 0} : cells.elements(job.span.first + i);
    SequenceRef ref;
    if (is_null && !missing_) {
      where.report(0, Flaw::missing);
    } else if (std::cmp_greater(items.count, kMaxSampleBytes / each)) {
      where.report(0, Flaw::too_long, std::to_string(items.count));
    } else if (items.count > 0) {
      const Cells& values = cells.child(0);
      ref = {values.packed(items.first), items.count};
      if (!plan.shapes[0].empty() || !writer.would_copy(values) ||
          !stays_in_file(job, ref.values)) {
        std::byte* const copy = job.take(items.count * each);
        writer.write_flat(values, items, plan.shapes[0], copy, where);
        ref.values = copy;
      }
    }
    store(job.out.at(job.field, i), ref);
  }
}

void RowDecoder::decode_pictures(const Job& job) const {
  const std::size_t column = fields_[job.field].first_column;
  const Cells& cells = job.batch.columns[column];
  const ColumnPictures& pictures = *pictures_[job.field];
  const auto kept = [&](std::string_view text) {
    const std::span bytes = as_bytes(text);
    if (bytes.empty()) return std::span<const std::byte>();
    if (stays_in_file(job, bytes.data())) return bytes;
    std::byte* const copy = job.take(bytes.size());
    std::ranges::copy(bytes, copy);
    return std::span<const std::byte>(copy, bytes.size());
  };
  for (std::int64_t i = 0; i < job.span.count; ++i) {
    const Whereabouts where = job.where(column, i);
    const std::int64_t cell = job.span.first + i;
    PictureRef ref = pictures.file_ref(where.row, {});
    if (cells.is_null(cell) || (cells.child(0).is_null(cell) && cells.child(1).is_null(cell))) {
      where.report(0, Flaw::missing);
    } else if (cells.child(0).is_null(cell)) {
      ref = pictures.path_ref(where.row, kept(cells.child(1).text(cell)));
    } else {
      ref = pictures.file_ref(where.row, kept(cells.child(0).text(cell)));
    }
    store(job.out.at(job.field, i), ref);
  }
}

}  // namespace stoker::tables
