// Naive models of the views that make one row of several.
#include <algorithm>

#include "support/random_stack.hpp"

namespace stoker::test {
namespace {

using ModelRows = std::vector<std::optional<ModelRow>>;

Stack listed(const Stack& base, Dataset data, const std::string& step, const ModelRows& rows) {
  return {std::move(data),
          base.recipe + step,
          [rows](std::int64_t row, Place /*place*/) { return rows.at(row); },
          {std::ssize(rows)}};
}

template <class T>
std::int64_t checksum(const T& values) {
  std::int64_t sum = 0;
  for (const auto value : values) sum = (31 * sum + static_cast<std::int64_t>(value)) % 1'000'003;
  return sum;
}

std::optional<Stack> windows_of_rows(const Stack& base, const ModelRows& rows, Windows windows) {
  const auto [length, stride, shift] = windows;
  if (base.recipe.find(".without_bad_rows") != std::string::npos) return std::nullopt;
  ModelRows made;
  for (std::int64_t first = 0; first + length + shift <= std::ssize(rows); first += stride) {
    std::optional<ModelRow> window = rows[first + length + shift - 1];
    if (window) window->data.clear();
    for (const auto& row : std::span(rows).subspan(first, length)) {
      if (!row) window.reset();
      if (row && window) std::ranges::copy(row->data, std::back_inserter(window->data));
    }
    made.push_back(window);
  }
  if (made.empty()) return std::nullopt;
  return listed(base, base.data.windows(windows), ".windows of rows", made);
}

std::optional<Stack> windows_of_items(const Stack& base, const ModelRows& rows, Windows windows) {
  const auto [length, stride, shift] = windows;
  std::vector<float> items;
  for (const auto& row : rows) {
    if (!row) return std::nullopt;
    std::ranges::copy(row->data, std::back_inserter(items));
  }
  ModelRows made;
  for (std::int64_t first = 0; first + length + shift <= std::ssize(items); first += stride) {
    const auto window = std::span(items).subspan(first, length);
    made.emplace_back(ModelRow{{window.begin(), window.end()},
                               checksum(std::span(items).subspan(first + shift, length))});
  }
  if (made.empty()) return std::nullopt;
  const auto sum_label = [field = shift > 0 ? "label" : "data"](const Sample& in, Sample& out) {
    out.set<std::int64_t>("label")[0] = checksum(in.get<float>(field));
  };
  return listed(base,
                base.data.select({"data"}).windows(windows).map({{"label", DType::i64}}, sum_label),
                ".windows of items", made);
}

struct ModelBin {
  std::vector<float> values;
  std::vector<std::int32_t> positions;
  std::vector<std::int32_t> segments;
  bool is_bad = false;
  std::size_t latest_turn = 0;
};

// A piece of a bad row, or one that is too long, is nothing and fills its bin.
using ModelPiece = std::optional<std::vector<float>>;

std::vector<ModelBin> naive_best_fit(std::vector<ModelPiece> pieces, std::size_t capacity) {
  const auto length_of = [=](const ModelPiece& piece) { return piece ? piece->size() : capacity; };
  sort_longest_first(std::span(pieces), length_of);
  std::vector<ModelBin> bins;
  for (std::size_t turn = 0; turn < pieces.size(); ++turn) {
    const ModelPiece& piece = pieces[turn];
    const auto rank_of = [&](const ModelBin& bin) {
      const std::size_t room = capacity - bin.values.size();
      return std::tuple(room < length_of(piece), room, bin.latest_turn);
    };
    const auto best = std::ranges::min_element(bins, {}, rank_of);
    ModelBin& bin = best == bins.end() || std::get<0>(rank_of(*best)) ? bins.emplace_back() : *best;
    const std::int32_t segment = bin.segments.empty() ? 1 : bin.segments.back() + 1;
    for (std::size_t i = 0; i < length_of(piece); ++i) {
      bin.values.push_back(piece ? (*piece)[i] : 0);
      bin.positions.push_back(static_cast<std::int32_t>(i));
      bin.segments.push_back(segment);
    }
    bin.is_bad = !piece;
    bin.latest_turn = turn;
  }
  return bins;
}

std::optional<Stack> packed(const Stack& base, const ModelRows& rows, Packing packing) {
  const auto capacity = static_cast<std::size_t>(packing.length);
  std::vector<ModelPiece> pieces;
  for (const auto& row : rows) {
    if (!row || (row->data.size() > capacity && !packing.split)) {
      pieces.emplace_back();
      continue;
    }
    for (std::span<const float> left = row->data; !left.empty();) {
      const auto piece = left.first(std::min(left.size(), capacity));
      pieces.emplace_back(std::vector(piece.begin(), piece.end()));
      left = left.subspan(piece.size());
    }
  }
  ModelRows made;
  for (ModelBin& bin : naive_best_fit(pieces, capacity)) {
    bin.values.resize(capacity, static_cast<float>(packing.padding));
    bin.positions.resize(capacity);
    bin.segments.resize(capacity);
    made.emplace_back(ModelRow{bin.values, checksum(bin.positions) - checksum(bin.segments)});
    if (bin.is_bad) made.back().reset();
  }
  if (made.empty()) return std::nullopt;
  const auto sum_marks = [](const Sample& in, Sample& out) {
    out.set<std::int64_t>("label")[0] =
        checksum(in.get<std::int32_t>("positions")) - checksum(in.get<std::int32_t>("segments"));
  };
  const Dataset data = base.data.select({"data"}).pack(packing);
  return listed(base, data.map({{"label", DType::i64}}, sum_marks).select({"data", "label"}),
                packing.split ? ".pack with split" : ".pack whole", made);
}

}  // namespace

std::optional<Stack> regrouped(const Stack& base, Dice& dice) {
  if (!base.data.has_size() || base.mixed || base.augments > 0) return std::nullopt;
  ModelRows rows;
  for (std::int64_t row = 0; row < base.size(); ++row) rows.push_back(base.read(row, {}));
  const Windows windows{dice.between(1, 5), dice.between(1, 7), dice.one_of({0, 1, 1, 6})};
  if (!base.has_sequences()) return windows_of_rows(base, rows, windows);
  if (dice.one_in(2)) return windows_of_items(base, rows, windows);
  return packed(base, rows, {dice.between(9, 15), -1, dice.one_in(2)});
}

}  // namespace stoker::test
