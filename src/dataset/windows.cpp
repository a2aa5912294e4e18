// Windows: consecutive rows, or items of sequences, as one sample.
#include <algorithm>
#include <array>
#include <numeric>

#include "core/gather.hpp"
#include "core/messages.hpp"
#include "dataset/items.hpp"
#include "dataset/view.hpp"
#include "order/random.hpp"

namespace stoker {
namespace {

// Where the first row of each field goes. Null for one that is not wanted.
using Destinations = std::array<std::byte*, kMaxFields>;

class Windowed final : public PlainView {
 public:
  /// With `items`, `base` has sequences, and those take the place of its rows. If the windows are
  /// of sequences in either way, `selection` stands for which.
  Windowed(const SourcePtr& base, const Windows& windows, std::optional<ItemIndex> items = {},
           std::optional<std::int64_t> selection = {})
      : PlainView(base, base->schema(), 0, 4),
        windows_(windows),
        items_(std::move(items)),
        selection_(selection),
        label_(find_field(schema_, "label")) {
    if (items_) schema_[0] = item_of(schema_[0]);
    for (std::size_t field = 0; field < schema_.size(); ++field) {
      row_bytes_.push_back(size_of(schema_[field]));
      Shape& shape = schema_[field].shape;
      if (field != label_) shape.insert(shape.begin(), windows.length);
    }
    if (!label_ && windows.shift > 0) {
      moved_ = require_field(schema_, "data", "windows");
      schema_.push_back({"label", schema_[*moved_].dtype, schema_[*moved_].shape});
    }
    const std::int64_t rows = items_ ? items_->size() : *base->size();
    if (rows < reach()) {
      throw data_error("windows: {} has {} {}, and one window takes {}. Lower {} or {}.",
                       base->title(), rows, items_ ? "items" : "rows", reach(),
                       Option("windows.length"), Option("shift"));
    }
    size_ = (rows - reach()) / windows.stride + 1;
  }

  std::string describe() const override {
    return formatted("{}\n  in windows of {}, one every {}", base_->describe(), windows_.length,
                     windows_.stride);
  }
  std::string origin(std::int64_t row) const override {
    return "the window from " + base_->origin(first_row_of(row));
  }
  std::int64_t stored_row(std::int64_t row) const override {
    const std::int64_t first = row * windows_.stride;
    return selection_ ? *selection_ ^ first : base_->stored_row(first);
  }
  std::vector<std::string> column_names(std::size_t field) const override {
    return field == label_ ? base_->column_names(field) : std::vector<std::string>();
  }

  Storage storage() const override {
    Storage storage = base_->storage();
    Places places;
    storage.cheap = storage.cheap && lies_in_place(0, places);
    return storage;
  }

  void locate(RowNumbers rows, Extents& out) const override {
    for (const std::int64_t row : rows) {
      if (Places places; lies_in_place(row, places)) {
        for (std::size_t field = 0; field < row_bytes_.size(); ++field) {
          const auto [bytes, file, offset] = places[field];
          if (file != nullptr) out.push_back({file, offset, offset + reach() * row_bytes_[field]});
        }
        continue;
      }
      const std::int64_t last = row * windows_.stride + reach() - 1;
      const std::int64_t first = first_row_of(row);
      in_pieces(first, (items_ ? items_->row_with(last) : last) + 1 - first,
                [&](RowNumbers piece) { base_->locate(piece, out); });
    }
  }

  std::size_t read(Reader& base, RowNumbers rows, RowRefs out) const override {
    Places places;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (lies_in_place(rows[i], places)) {
        point_at(places, out, i);
      } else if (const std::optional<Fault> fault = copy_window(base, rows[i], out.from_row(i))) {
        out.fail(i, *fault);
      }
    }
    return rows.size();
  }

 private:
  using Places = std::array<Adjacent, kMaxFields>;

  // How many rows lie from the first of a window to the last of its label.
  [[nodiscard]] std::int64_t reach() const { return windows_.length + windows_.shift; }

  [[nodiscard]] std::int64_t first_row_of(std::int64_t window) const {
    return items_ ? items_->row_with(window * windows_.stride) : window * windows_.stride;
  }

  [[nodiscard]] bool lies_in_place(std::int64_t window, Places& places) const {
    return !items_ && base_->find_adjacent(window * windows_.stride, reach(),
                                           {places.data(), row_bytes_.size()});
  }

  template <class Use>
  static void in_pieces(std::int64_t first, std::int64_t count, const Use& use) {
    std::array<std::int64_t, kMaxRowsPerRead> rows;
    for (std::int64_t done = 0; done < count; done += std::ssize(rows)) {
      const auto piece = std::span(rows).first(std::min(count - done, std::ssize(rows)));
      std::iota(piece.begin(), piece.end(), first + done);
      use(piece);
    }
  }

  void point_at(const Places& places, const RowRefs& out, std::size_t i) const {
    for (std::size_t field = 0; field < row_bytes_.size(); ++field) {
      out.watch(places[field].file);
      out[field].bytes[i] =
          places[field].bytes + (field == label_ ? reach() - 1 : 0) * row_bytes_[field];
    }
    if (!moved_) return;
    out[row_bytes_.size()].bytes[i] = places[*moved_].bytes + windows_.shift * row_bytes_[*moved_];
  }

  // To the first row of `out`.
  std::optional<Fault> copy_window(Reader& base, std::int64_t window, const RowRefs& out) const {
    const auto [length, stride, shift] = windows_;
    const std::int64_t first = window * stride;
    Destinations to{};
    for (std::size_t field = 0; field < row_bytes_.size(); ++field) {
      if (field != label_) to[field] = out[field].claim(0);
    }
    if (auto fault = copy(base, first, length, to, out.context())) return fault;
    if (!label_ && !moved_) return std::nullopt;

    Destinations label{};
    if (label_) {
      label[*label_] = out[*label_].claim(0);
      return copy(base, first + reach() - 1, 1, label, out.context());
    }
    const std::int64_t shared = std::max<std::int64_t>(length - shift, 0);
    const std::size_t each = row_bytes_[*moved_];
    label[*moved_] = std::copy_n(to[*moved_] + (length - shared) * each, shared * each,
                                 out[row_bytes_.size()].claim(0));
    return copy(base, first + shift + shared, length - shared, label, out.context());
  }

  std::optional<Fault> copy(Reader& base, std::int64_t first, std::int64_t count, Destinations to,
                            const ReadContext& context) const {
    if (items_) return items_->copy(*base_, base, first, count, to[0], context);
    Faults faults;
    in_pieces(first, count, [&](RowNumbers rows) {
      if (!faults.empty()) return;
      Scratch::Frame scratch(context.scratch);
      std::array<FieldRefs, kMaxFields> fields;
      for (std::size_t field = 0; field < row_bytes_.size(); ++field) {
        fields[field] = refs_in(scratch, base_->schema()[field], to[field] ? 0 : rows.size());
        if (to[field] != nullptr) fields[field].scratch = to[field];
      }
      base.read(rows, {{fields.data(), row_bytes_.size()}, faults, context});
      for (std::size_t field = 0; field < row_bytes_.size(); ++field) {
        if (to[field] == nullptr) continue;
        gather_rows({fields[field].bytes, rows.size()}, row_bytes_[field], to[field], nullptr);
        to[field] += rows.size() * row_bytes_[field];
      }
    });
    if (faults.empty()) return std::nullopt;
    return faults.begin()->second;
  }

  Windows windows_;
  std::optional<ItemIndex> items_;
  std::optional<std::int64_t> selection_;
  std::optional<std::size_t> label_;    // of the base
  std::optional<std::size_t> moved_;    // the field that a new label is made from
  std::vector<std::size_t> row_bytes_;  // of each field of the base, or of an item
};

// So that a saved state does not depend on whether the items happen to lie end to end.
std::int64_t selection_of(const RowSource& sequences) {
  constexpr std::int64_t kMostRows = 1 << 12;
  const std::int64_t size = *sequences.size();
  std::uint64_t hash = 0;
  for (std::int64_t row = 0; row < size; row += divide_up(size, kMostRows)) {
    if (const std::int64_t stored = sequences.stored_row(row); stored != row) {
      hash = draw(hash, stored);
    }
  }
  return static_cast<std::int64_t>(hash >> 1);
}

Windows checked_windows(Windows windows) {
  constexpr std::int64_t kFarthest = std::int64_t{1} << 60;
  require_within("windows", Option("windows.length"), windows.length, 1, kFarthest, "2^60");
  require_within("windows", Option("stride"), windows.stride, 0, kFarthest, "2^60");
  require_within("windows", Option("shift"), windows.shift, 0, kFarthest, "2^60");
  if (windows.stride == 0) windows.stride = windows.length;
  return windows;
}

}  // namespace

Dataset Dataset::windows(const Windows& windows, const Progress& progress) const {
  const Windows checked = checked_windows(windows);
  static_cast<void>(size());  // a stream cannot go back
  require_unmixed(*this, "windows");
  require_unaugmented(*this, "windows");
  if (!has_sequences(schema())) {
    if (source_->gaps() == 0) return make_dataset<Windowed>(source_, checked);
    throw option_error(
        "windows: {} has had bad rows left out, and windows would close up the gaps unseen. Call "
        "without_bad_rows after windows, which leaves out each window that has one.",
        title_of(*this));
  }
  if (schema().size() == 1 && schema()[0].name != "data") {
    throw option_error("windows: the sequence is named {}. Rename it to \"data\".",
                       in_quotes(schema()[0].name));
  }
  if (schema().size() > 1) {
    throw option_error(
        "windows: sequences are put end to end, which leaves no place for other fields than "
        "\"data\", and {} has {}. Leave them out with select, or set {} to none.",
        title_of(*this), list_of(schema()), Option("label"));
  }
  const std::int64_t selection = selection_of(*source_);
  if (const SourcePtr items = source_->items(0, size())) {
    return make_dataset<Windowed>(items, checked, std::nullopt, selection);
  }
  return make_dataset<Windowed>(source_, checked, ItemIndex(*this, progress), selection);
}

}  // namespace stoker
