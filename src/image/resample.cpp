#include "image/resample.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "core/elements.hpp"
#include "core/fields.hpp"
#include "image/blend_bytes.hpp"

namespace stoker {
namespace {

// The new pixels [first, first + count) along one axis, of which there is at least one.
struct Reach {
  AxisFilter filter;
  std::int32_t first;
  std::int32_t count;
  std::int32_t offset;  // of the part that is resized

  [[nodiscard]] Taps stored() const {
    const Taps low = filter.taps(first);
    const Taps high = filter.taps(first + count - 1);
    return {offset + low.first, high.first + high.count - low.first};
  }

  // Its `firsts` count from the first that is `stored`. Spare taps have no weight.
  [[nodiscard]] TapTable table(Scratch::Frame& memory) const {
    TapTable table{1, {memory.take<std::int32_t>(count), static_cast<std::size_t>(count)}};
    const Taps all = stored();
    for (std::int32_t i = 0; i < count && filter.blends(); ++i) {
      table.taps = std::max(table.taps, filter.taps(first + i).count);
    }
    table.weights = memory.take<std::int32_t>(table.firsts.size() * table.taps);
    std::fill_n(table.weights, table.firsts.size() * table.taps, 0);
    double place = filter.blends() ? 0 : filter.place_of(first);
    for (std::int32_t i = 0; i < count; ++i) {
      const Taps taps =
          filter.blends() ? filter.taps(first + i) : Taps{static_cast<std::int32_t>(place), 1};
      const std::int32_t own = offset + taps.first - all.first;
      table.firsts[i] = std::min(own, all.count - table.taps);
      filter.weigh(first + i, taps,
                   table.weights + std::ptrdiff_t{i} * table.taps + (own - table.firsts[i]));
      place += filter.step();
    }
    return table;
  }
};

// What of the window lies inside the resized picture. It may be empty.
Box inside_of(const Cut& cut) {
  const std::int32_t top = std::max(cut.window.top, 0);
  const std::int32_t left = std::max(cut.window.left, 0);
  return {top, left, std::min(cut.window.bottom(), cut.sides.height) - top,
          std::min(cut.window.right(), cut.sides.width) - left};
}

bool is_empty(Box box) { return box.height <= 0 || box.width <= 0; }

Reach reach_down(const Cut& cut, Box inside) {
  return {{cut.part.height, cut.sides.height, cut.filter}, inside.top, inside.height, cut.part.top};
}

Reach reach_across(const Cut& cut, Box inside) {
  return {{cut.part.width, cut.sides.width, cut.filter}, inside.left, inside.width, cut.part.left};
}

// Fills all of `out` from the pixels `stored` of `in`.
struct Resampling {
  const Raster& in;
  const Raster& out;
  Box stored;
  TapTable down;
  TapTable across;

  template <class T>
  void pick() const {
    for (std::int32_t channel = 0; channel < out.channels; ++channel) {
      for (std::int32_t y = out.box.top; const std::int32_t row : down.firsts) {
        const std::byte* const line = in.at(channel, stored.top + row, stored.left);
        std::byte* to = out.at(channel, y++, out.box.left);
        const std::ptrdiff_t stride = in.column_stride;
        for (const std::int32_t column : across.firsts) {
          std::memcpy(to, line + column * stride, sizeof(T));
          to += sizeof(T);
        }
      }
    }
  }

  void blend_words(Scratch::Frame& memory) const {
    const std::ptrdiff_t width = out.box.width;
    auto* const between = memory.take<std::uint16_t>(width * stored.height);
    for (std::int32_t channel = 0; channel < out.channels; ++channel) {
      for (std::int32_t y = 0; y < stored.height; ++y) {
        for (std::ptrdiff_t x = 0; x < width; ++x) {
          between[y * width + x] = blend<std::uint16_t>(
              across.weights + x * across.taps, across.taps, [&](std::int32_t tap) {
                return load<std::uint16_t>(
                    in.at(channel, stored.top + y, stored.left + across.firsts[x] + tap));
              });
        }
      }
      for (std::int32_t y = 0; y < out.box.height; ++y) {
        for (std::int32_t x = 0; x < width; ++x) {
          store(out.at(channel, out.box.top + y, out.box.left + x),
                blend<std::uint16_t>(
                    down.weights + std::ptrdiff_t{y} * down.taps, down.taps,
                    [&](std::int32_t tap) { return between[(down.firsts[y] + tap) * width + x]; }));
        }
      }
    }
  }

  void blend_bytes(Scratch::Frame& memory) const {
    const std::size_t width = stored.width;
    const std::size_t stride = round_up(out.box.width, kQuadsTogether);
    const std::size_t held = std::bit_ceil(down.taps + kLinesTogether);
    const QuadLines between{memory.take<std::uint32_t>(stride * held), stride, held - 1};
    auto* const room = memory.take<std::uint32_t>(kLinesTogether * (stride + width));
    auto* const gathered = memory.take<std::uint32_t>(kLinesTogether * width);
    for (std::int32_t channel = 0; channel < out.channels; channel += 4) {
      const std::int32_t channels = std::min(out.channels - channel, 4);
      std::size_t done = 0;  // new lines
      for (std::int32_t top = 0; top < stored.height; top += kLinesTogether) {
        std::array<const std::uint32_t*, kLinesTogether> lines;
        for (std::size_t i = 0; i < kLinesTogether; ++i) {
          const std::int32_t y = std::min(top + static_cast<std::int32_t>(i), stored.height - 1);
          lines[i] = quads_at(in.at(channel, stored.top + y, stored.left), channels,
                              {gathered + i * width, width});
        }
        blend_across(lines.data(), width, across, room, between.at(top), stride);
        done = blend_ready_lines(between, top + kLinesTogether, done, channel);
      }
    }
  }

  // Those from `first` on that need no stored line from `end` on. Returns where they end.
  [[nodiscard]] std::size_t blend_ready_lines(const QuadLines& between, std::size_t end,
                                              std::size_t first, std::int32_t channel) const {
    std::size_t last = first;
    while (last < down.firsts.size() && std::cmp_less_equal(down.firsts[last] + down.taps, end)) {
      ++last;
    }
    if (last == first) return first;
    std::byte* const start =
        out.at(channel, out.box.top + static_cast<std::int32_t>(first), out.box.left);
    blend_down(
        between,
        {down.taps, down.firsts.subspan(first, last - first), down.weights + first * down.taps},
        {reinterpret_cast<std::uint8_t*>(start), std::min(out.channels - channel, 4), out.box.width,
         out.channel_stride, out.row_stride});
    return last;
  }

  [[nodiscard]] const std::uint32_t* quads_at(const std::byte* first, std::int32_t channels,
                                              std::span<std::uint32_t> room) const {
    if (in.has_quads) return reinterpret_cast<const std::uint32_t*>(first);
    gather_quads(reinterpret_cast<const std::uint8_t*>(first), in.channel_stride, in.column_stride,
                 channels, room);
    return room.data();
  }
};

template <class Visitor>
void visit_element(std::size_t bytes, const Visitor& visitor) {
  if (bytes == 1) return visitor(std::uint8_t{});
  if (bytes == 2) return visitor(std::uint16_t{});
  bytes == 4 ? visitor(std::uint32_t{}) : visitor(std::uint64_t{});
}

}  // namespace

Box Cut::needed() const {
  const Box inside = inside_of(*this);
  if (is_empty(inside)) return {0, 0, 1, 1};
  const Taps rows = reach_down(*this, inside).stored();
  const Taps columns = reach_across(*this, inside).stored();
  return {rows.first, columns.first, rows.count, columns.count};
}

void resample(const Raster& in, const Cut& cut, std::byte* out, Scratch& scratch) {
  Cut own = cut;
  if (in.has_indices || (in.may_be_mask && cut.spares_masks)) own.filter = Filter::nearest;
  const Box inside = inside_of(own);
  Raster planes = Raster::planar(out, own.window, in.channels, in.element_bytes);
  if (inside.height < own.window.height || inside.width < own.window.width) {
    std::memset(out, 0, planes.channel_stride * in.channels);
  }
  if (is_empty(inside)) return;
  planes.start = planes.at(0, inside.top, inside.left);
  planes.box = inside;

  Scratch::Frame memory(scratch);
  const Resampling work{in, planes, own.needed(), reach_down(own, inside).table(memory),
                        reach_across(own, inside).table(memory)};
  // With one tap, blending bytes is a quicker way to pick them, unless it would skip many.
  const bool dense = own.part.height <= own.sides.height && own.part.width <= own.sides.width;
  const bool blends = work.down.taps > 1 || work.across.taps > 1;
  if (in.element_bytes == 1 && (blends || dense)) return work.blend_bytes(memory);
  if (blends) return work.blend_words(memory);
  visit_element(in.element_bytes, [&]<class T>(T) { work.pick<T>(); });
}

Raster resampled(const Raster& in, const Cut& cut, Scratch::Frame& memory) {
  auto* const start =
      memory.take<std::byte>(in.element_bytes * in.channels * cut.window.height * cut.window.width);
  resample(in, cut, start, memory.scratch());
  Raster out = Raster::planar(start, cut.window, in.channels, in.element_bytes);
  out.has_indices = in.has_indices;
  out.may_be_mask = in.may_be_mask;
  return out;
}

void copy_pixels(const Raster& from, const Raster& to) {
  const std::ptrdiff_t width = to.box.width;
  const std::ptrdiff_t from_stride = from.column_stride;
  const std::ptrdiff_t to_stride = to.column_stride;
  visit_element(to.element_bytes, [&]<class T>(T) {
    for (std::int32_t y = to.box.top; y < to.box.bottom(); ++y) {
      for (std::int32_t channel = 0; channel < to.channels; ++channel) {
        const std::byte* const in = from.at(channel, y, to.box.left);
        std::byte* const out = to.at(channel, y, to.box.left);
        for (std::ptrdiff_t x = 0; x < width; ++x) {
          std::memcpy(out + x * to_stride, in + x * from_stride, sizeof(T));
        }
      }
    }
  });
}

}  // namespace stoker
