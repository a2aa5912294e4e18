#include "order/sampler.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace stoker {
namespace {

constexpr std::size_t kPlaces = 256;  // as many as a byte can number

}  // namespace

void Sampler::rows_from(std::int64_t first, std::span<std::int64_t> rows) const {
  if (draws_.parts == nullptr) return order_.rows_from(first, rows);
  while (!rows.empty()) {
    first %= epoch_size_;
    const auto count = std::min<std::int64_t>({std::ssize(rows), kPlaces, epoch_size_ - first});
    std::array<std::uint8_t, kPlaces> places;
    std::iota(places.begin(), places.end(), 0);
    deal(draws_.root, turn_at(first), first, std::span(places).first(count), rows.data());
    first += count;
    rows = rows.subspan(count);
  }
}

// `places` of `rows`, which start at the position `first`, are the turns of `side` from `turn` on.
void Sampler::deal(std::int32_t side, std::uint64_t turn, std::int64_t first,
                   std::span<std::uint8_t> places, std::int64_t* rows) const {
  if (places.empty()) return;
  if (side < 0) return draw_from(~side, turn, first, places, rows);
  const Split split = draws_.splits[side];
  std::array<std::uint8_t, kPlaces> minor_places;
  std::size_t minors = 0;
  Split::Round round = split.round_of(turn);
  const std::uint64_t before = round.minor_turns_before(turn);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (turn + i == round.end) round = split.round_of(round.end);
    minor_places[minors] = places[i - minors] = places[i];
    minors += turn + i == round.minor_turn ? 1 : 0;
  }
  deal(split.minor, before, first, std::span(minor_places).first(minors), rows);
  deal(split.major, turn - before, first, places.first(places.size() - minors), rows);
}

void Sampler::draw_from(std::int32_t index, std::uint64_t turn, std::int64_t first,
                        std::span<const std::uint8_t> places, std::int64_t* rows) const {
  const DrawnPart part = draws_.parts[index];
  if (draws_.aliases != nullptr) {
    const std::uint64_t key = order_.key();
    for (const std::uint8_t place : places) {
      rows[place] = draws_.pick(part, draw(key, first + place));
    }
    return;
  }
  while (!places.empty()) {
    const auto within = static_cast<std::int64_t>(turn % part.size);
    const auto count = std::min<std::int64_t>(std::ssize(places), part.size - within);
    std::array<std::int64_t, kPlaces> own;
    order_of(index, turn / part.size).rows_from(within, std::span(own).first(count));
    for (std::int64_t i = 0; i < count; ++i) rows[places[i]] = part.first + own[i];
    turn += count;
    places = places.subspan(count);
  }
}

}  // namespace stoker
