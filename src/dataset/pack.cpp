// Pack: several sequences to a row of one length.
#include <algorithm>
#include <array>
#include <numeric>

#include "core/convert.hpp"
#include "core/messages.hpp"
#include "core/parallel_pass.hpp"
#include "dataset/best_fit.hpp"
#include "dataset/sequences.hpp"
#include "dataset/view.hpp"

namespace stoker {
namespace {

class Packed final : public PlainView {
 public:
  Packed(const SourcePtr& base, const Packing& packing, const Progress& progress)
      : PlainView(base, base->schema(), 0, 4),
        length_(packing.length),
        data_(find_field(schema_, "data").value_or(0)) {
    if (!is_sequence(schema_[data_])) {
      throw option_error(
          "pack: the field {} is no sequence. To cut a run of tokens into rows, use {}.",
          schema_[data_], Option("windows"));
    }
    if (packing.label_padding) static_cast<void>(require_field(schema_, "label", "pack"));
    for (Field& field : schema_) {
      if (!is_sequence(field)) {
        throw option_error(
            "pack: the field {} is no sequence, and has no place in a row of several. Leave it out "
            "with select, or make it one with map.",
            field);
      }
      const bool has_own = field.name == "label" && packing.label_padding;
      const double padding = has_own ? *packing.label_padding : packing.padding;
      const std::optional<std::uint64_t> bits = element_bits(padding, field.dtype);
      if (!bits) {
        throw option_error("pack: {} is {}, which the field {} cannot hold. Give another, or cast.",
                           Option(has_own ? "label_padding" : "padding"), padding, field);
      }
      padding_.push_back(*bits);
      field.shape[0] = length_;
    }
    schema_.push_back({"positions", DType::i32, {length_}});
    schema_.push_back({"segments", DType::i32, {length_}});
    check_schema(schema_);

    Lengths lengths = measure_lengths(base, ParallelPass::usual_threads(), progress);
    lengths_ = std::move(lengths.of_field[data_]);
    const auto capacity = static_cast<std::int32_t>(length_);
    for (const auto& [row, fault] : lengths.faults) lengths_[row] = capacity;  // a row to itself
    bins_ = fit_best(lengths_, capacity, packing.split);
    size_ = std::ssize(bins_.starts) - 1;
    if (size_ == 0) throw data_error("pack: {} has no items. Check the data.", base->title());
  }

  std::string describe() const override {
    return formatted("{}\n  {} sequences packed into rows of {}", base_->describe(),
                     lengths_.size(), length_);
  }
  std::string origin(std::int64_t row) const override {
    return "the packed row from " + base_->origin(bins_[row][0].row);
  }
  std::int64_t stored_row(std::int64_t row) const override {
    return base_->stored_row(bins_[row][0].row);
  }
  std::vector<std::string> column_names(std::size_t /*field*/) const override { return {}; }

  Storage storage() const override {
    Storage storage = base_->storage();
    storage.cheap = false;
    return storage;
  }

  void locate(RowNumbers rows, Extents& out) const override {
    for (const std::int64_t row : rows) {
      for (const PackedPiece& piece : bins_[row]) base_->locate({&piece.row, 1}, out);
    }
  }

  std::size_t read(Reader& base, RowNumbers rows, RowRefs out) const override {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (const auto fault = fill(base, bins_[rows[i]], out.from_row(i))) out.fail(i, *fault);
    }
    return rows.size();
  }

 private:
  // The first row of `out`.
  std::optional<Fault> fill(Reader& base, std::span<const PackedPiece> pieces,
                            const RowRefs& out) const {
    const Schema& given = base_->schema();
    auto* const positions = reinterpret_cast<std::int32_t*>(out[given.size()].claim(0));
    auto* const segments = reinterpret_cast<std::int32_t*>(out[given.size() + 1].claim(0));
    std::int64_t used = 0;
    for (std::size_t done = 0; done < pieces.size(); done += kMaxRowsPerRead) {
      const auto some = pieces.subspan(done, std::min(kMaxRowsPerRead, pieces.size() - done));
      std::array<std::int64_t, kMaxRowsPerRead> rows;
      std::ranges::transform(some, rows.begin(), &PackedPiece::row);
      const SequenceRead read(*base_, base, {rows.data(), some.size()}, out.context());
      if (const Fault* fault = read.fault()) return *fault;
      for (std::size_t i = 0; i < some.size(); ++i) {
        const auto [row, start, length] = some[i];
        if (auto fault = objection(read, i, some[i])) return fault;
        for (std::size_t field = 0; field < given.size(); ++field) {
          const std::size_t each = item_bytes(given[field]);
          std::copy_n(read.at(field, i).values + start * each, length * each,
                      out[field].claim(0) + used * each);
        }
        std::iota(positions + used, positions + used + length, 0);
        std::fill_n(segments + used, length, static_cast<std::int32_t>(done + i + 1));
        used += length;
      }
    }
    for (std::size_t field = 0; field < given.size(); ++field) {
      const std::size_t each = item_bytes(given[field]);
      fill_elements({out[field].claim(0) + used * each, (length_ - used) * each}, padding_[field],
                    size_of(given[field].dtype));
    }
    std::fill(positions + used, positions + length_, 0);
    std::fill(segments + used, segments + length_, 0);
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Fault> objection(const SequenceRead& read, std::size_t i,
                                               const PackedPiece& piece) const {
    const std::int64_t length = read.at(data_, i).length;
    if (length != lengths_[piece.row]) {
      return changed_length(*base_, piece.row, length, lengths_[piece.row]);
    }
    if (piece.length > length_) {
      return Fault::bad_row(
          data_error("{}: its length is {}, and a packed row holds {}. Raise {}, or set {}.",
                     base_->origin(piece.row), length, length_, Option("length"), Option("split")));
    }
    for (std::size_t field = 0; field < padding_.size(); ++field) {
      if (read.at(field, i).length == length) continue;
      return Fault::bad_row(data_error(
          "{}: {} has the length {} and {} has {}. Give them one length, or pack them apart.",
          base_->origin(piece.row), in_quotes(schema_[field].name), read.at(field, i).length,
          in_quotes(schema_[data_].name), length));
    }
    return std::nullopt;
  }

  std::int64_t length_;
  std::size_t data_;
  std::vector<std::uint64_t> padding_;  // for each field of the base
  std::vector<std::int32_t> lengths_;   // of each of its rows
  Bins bins_;
};

}  // namespace

Dataset Dataset::pack(const Packing& packing, const Progress& progress) const {
  constexpr std::int64_t kLongestRow = 1 << 24;
  require_within("pack", Option("length"), packing.length, 1, kLongestRow);
  static_cast<void>(size());  // a stream's lengths are not known
  require_unmixed(*this, "pack");
  require_unaugmented(*this, "pack");
  return make_dataset<Packed>(source_, packing, progress);
}

}  // namespace stoker
