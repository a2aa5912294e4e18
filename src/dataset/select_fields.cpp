// Select, rename, reshape and cast: some fields of a source, under other names, shapes or dtypes.
#include <algorithm>
#include <array>
#include <numeric>

#include "core/convert.hpp"
#include "core/elements.hpp"
#include "core/messages.hpp"
#include "core/sequences.hpp"
#include "dataset/view.hpp"

namespace stoker {
namespace {

class SelectedFields final : public PlainView {
 public:
  /// `picks` has the field of `base` that each of `schema` is made from.
  SelectedFields(const SourcePtr& base, Schema schema, std::vector<std::size_t> picks)
      : PlainView(base, std::move(schema), base->size(), 0),
        picks_(std::move(picks)),
        has_classes_(find_field(schema_, "label")),
        has_vocabularies_(find_field(schema_, "categories")) {
    const auto* inner = same_view<SelectedFields>(*base);
    for (std::size_t field = 0; field < picks_.size() && inner != nullptr; ++field) {
      if (converts(field) && inner->converts(picks_[field])) inner = nullptr;  // both round
    }
    if (inner == nullptr) {
      lie_over(*base_, 4);
      return;
    }
    for (std::size_t& pick : picks_) pick = inner->picks_[pick];
    has_classes_ = has_classes_ && inner->has_classes_;
    has_vocabularies_ = has_vocabularies_ && inner->has_vocabularies_;
    base_ = inner->base_;
  }

  std::vector<std::string> class_names() const override {
    return has_classes_ ? base_->class_names() : std::vector<std::string>();
  }
  Vocabularies vocabularies() const override {
    return has_vocabularies_ ? base_->vocabularies() : Vocabularies();
  }
  std::vector<std::string> column_names(std::size_t field) const override {
    return base_->column_names(picks_[field]);
  }

  Storage storage() const override {
    constexpr std::int64_t kFewElements = 16;
    Storage storage = base_->storage();
    for (std::size_t field = 0; field < schema_.size(); ++field) {
      if (!converts(field)) continue;
      const bool varies = is_sequence(schema_[field]);
      if (varies || elements_of(schema_[field]) > kFewElements) storage.cheap = false;
      if (varies) storage.scratch_bytes += kUsualSequenceBytes;
    }
    for (std::size_t pick = 0; pick < base_->schema().size(); ++pick) {
      if (!passes(field_from(pick))) storage.scratch_bytes += held_bytes(base_->schema()[pick]);
    }
    return storage;
  }

  bool find_adjacent(std::int64_t first, std::int64_t count,
                     std::span<Adjacent> fields) const override {
    std::array<Adjacent, kMaxFields> all;
    if (!base_->find_adjacent(first, count, {all.data(), base_->schema().size()})) return false;
    for (std::size_t field = 0; field < picks_.size(); ++field) {
      if (converts(field)) return false;
      fields[field] = all[picks_[field]];
    }
    return true;
  }

  SourcePtr items(std::int64_t begin, std::int64_t end) const override {
    const SourcePtr stored = base_->items(begin, end);
    if (!stored) return nullptr;
    return std::make_shared<SelectedFields>(stored, Schema{item_of(schema_[0])}, picks_);
  }

  // The base answers straight into `out`, except that it decodes elsewhere what `out` has no room
  // for: fields that are left out, or are yet to be converted.
  std::size_t read(Reader& base, RowNumbers rows, RowRefs out) const override {
    Scratch::Frame scratch(out.context().scratch);
    std::array<FieldRefs, kMaxFields> fields;
    const Schema& all = base_->schema();
    for (std::size_t pick = 0; pick < all.size(); ++pick) {
      const std::size_t field = field_from(pick);
      fields[pick] = passes(field) ? out[field] : refs_in(scratch, all[pick], rows.size());
      if (field < picks_.size()) fields[pick].bytes = out[field].bytes;
    }
    const std::size_t count = base.read(rows, out.with_fields({fields.data(), all.size()}));
    for (std::size_t field = 0; field < schema_.size(); ++field) {
      if (converts(field)) convert(field, rows.first(count), out);
    }
    return count;
  }

 private:
  [[nodiscard]] const Field& stored(std::size_t field) const {
    return base_->schema()[picks_[field]];
  }
  [[nodiscard]] bool converts(std::size_t field) const {
    return schema_[field].dtype != stored(field).dtype;
  }

  // Past the last if the base's field is left out.
  [[nodiscard]] std::size_t field_from(std::size_t pick) const {
    return std::ranges::find(picks_, pick) - picks_.begin();
  }
  [[nodiscard]] bool passes(std::size_t field) const {
    return field < picks_.size() && !converts(field);
  }

  void convert(std::size_t field, RowNumbers rows, RowRefs out) const {
    const DType from = stored(field).dtype;
    const Field& to = schema_[field];
    const FieldRefs refs = out[field];
    const bool varies = is_sequence(to);
    const std::size_t elements = varies ? item_bytes(to) / size_of(to.dtype) : elements_of(to);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::byte* in = refs.bytes[i];
      std::byte* room = refs.claim(i);
      if (out.fault(i) != nullptr) continue;
      std::size_t count = elements;
      if (varies) {
        const auto [values, length] = load<SequenceRef>(in);
        in = values;
        count *= length;
        room = out.context().scratch.arena().take(count * size_of(to.dtype));
        store(refs.claim(i), SequenceRef{room, length});
      }
      const auto done = convert_elements(in, from, room, to.dtype, count, Fidelity::rounded);
      if (done == count) continue;
      std::string value;
      append_element(value, in + done * size_of(from), from);
      out.some_fields(field, 1).fail(
          i, Fault::bad_row(data_error(
                 "{}: {} has the value {}, which {} cannot hold. Choose another {}.",
                 origin(rows[i]), in_quotes(to.name), value, to.dtype, Option("dtype"))));
    }
  }

  std::vector<std::size_t> picks_;
  bool has_classes_;
  bool has_vocabularies_;
};

Dataset view_fields(const Dataset& data, Schema schema, std::vector<std::size_t> picks) {
  if (schema == data.schema()) return data;
  return make_dataset<SelectedFields>(source_of(data), std::move(schema), std::move(picks));
}

Dataset with_field(const Dataset& data, std::size_t index, Field field) {
  Schema schema = data.schema();
  schema[index] = std::move(field);
  std::vector<std::size_t> picks(schema.size());
  std::iota(picks.begin(), picks.end(), 0);
  return view_fields(data, std::move(schema), std::move(picks));
}

}  // namespace

Dataset as_labels(const Dataset& data) {
  const Field& stored = data.schema()[0];
  return with_field(
      data, 0,
      {"label", is_integer(stored.dtype) && !is_variable(stored) ? DType::i64 : stored.dtype,
       !is_variable(stored) && elements_of(stored) == 1 ? Shape{} : stored.shape});
}

Dataset Dataset::select(const std::vector<std::string>& fields) const {
  Schema chosen;
  std::vector<std::size_t> picks;
  for (const std::string& name : fields) {
    picks.push_back(require_field(schema(), name, "select"));
    chosen.push_back(schema()[picks.back()]);
  }
  return view_fields(*this, std::move(chosen), std::move(picks));
}

Dataset Dataset::rename(const std::string& from, std::string to) const {
  const std::size_t index = require_field(schema(), from, "rename");
  return with_field(*this, index, {std::move(to), schema()[index].dtype, schema()[index].shape});
}

Dataset Dataset::reshape(const Shape& shape) const {
  const std::size_t index = require_field(schema(), "data", "reshape");
  if (is_sequence(schema()[index])) {
    throw option_error(
        "reshape: the field {} is a sequence. Give its items another shape in a map, or give it "
        "one length with windows or pack.",
        schema()[index]);
  }
  return with_field(*this, index, reshaped(schema()[index], shape));
}

Dataset Dataset::cast(DType dtype) const {
  const std::size_t index = require_field(schema(), "data", "cast");
  const Field& stored = schema()[index];
  if (dtype != stored.dtype && is_picture_field(stored)) {
    static_cast<void>(elements_of(stored));  // says what to do instead
  }
  return with_field(*this, index, {"data", dtype, stored.shape});
}

}  // namespace stoker
