#pragma once

#include <cstdint>

#include "core/host_device.hpp"
#include "order/random.hpp"
#include "transform/divisor.hpp"

namespace stoker {

/// The part of one stored picture that is delivered. It reaches outside where there is padding.
struct Window {
  std::int32_t top;
  std::int32_t left;
  bool flipped;
};

/// The extents of a picture, and how many elements apart its neighbours lie.
struct Axes {
  std::int32_t height = 0;
  std::int32_t width = 0;
  std::int32_t channel_stride = 0;
  std::int32_t row_stride = 0;
  std::int32_t column_stride = 0;

  [[nodiscard]] STOKER_HOST_DEVICE std::int32_t index(std::int32_t channel, std::int32_t y,
                                                      std::int32_t x) const {
    return channel * channel_stride + y * row_stride + x * column_stride;
  }
};

/// Where an element lies in a delivered picture.
struct Pixel {
  std::int32_t channel;
  std::int32_t y;
  std::int32_t x;
};

/// Where an output element comes from. In the padding, `index` is the nearest stored element.
struct Origin {
  std::uint32_t index;
  bool inside;
};

/// What sets the random choices of the views of one field apart. The first has 0.
inline std::uint64_t key_of_view(int view) { return mix_bits(view); }

/// How stored pictures map to delivered ones.
struct Picture {
  std::int32_t channels = 0;
  Axes in;
  Axes out;
  std::int32_t pad = 0;
  bool random = false;
  bool flip = false;
  bool channels_last = false;  ///< Of the output.
  Divisor innermost;           ///< The output's last extent.
  Divisor middle;              ///< The one before it.
  std::uint64_t view_key = 0;

  /// For Resizing::part_of.
  [[nodiscard]] STOKER_HOST_DEVICE std::uint64_t word_for_part(std::uint64_t key,
                                                               std::int64_t position) const {
    return draw(key + view_key, position);
  }

  /// `position` counts over all ranks, so that a job's size does not change what it sees.
  [[nodiscard]] STOKER_HOST_DEVICE Window window_at(std::uint64_t key,
                                                    std::int64_t position) const {
    const std::int32_t spare_rows = in.height + 2 * pad - out.height;
    const std::int32_t spare_columns = in.width + 2 * pad - out.width;
    const std::uint64_t word = draw(key + view_key, position);
    Window window{spare_rows / 2 - pad, spare_columns / 2 - pad, flip && (mix_bits(word) & 1) != 0};
    if (random) {
      const auto high = static_cast<std::uint32_t>(word >> 32);
      const auto low = static_cast<std::uint32_t>(word);
      window.top = static_cast<std::int32_t>(below32(high, spare_rows + 1)) - pad;
      window.left = static_cast<std::int32_t>(below32(low, spare_columns + 1)) - pad;
    }
    return window;
  }

  [[nodiscard]] STOKER_HOST_DEVICE Origin origin_of(Window window, std::int32_t channel,
                                                    std::int32_t out_y, std::int32_t out_x) const {
    const std::int32_t y = window.top + out_y;
    const std::int32_t x = window.left + (window.flipped ? out.width - 1 - out_x : out_x);
    const std::int32_t nearest_y = y < 0 ? 0 : y < in.height ? y : in.height - 1;
    const std::int32_t nearest_x = x < 0 ? 0 : x < in.width ? x : in.width - 1;
    return {static_cast<std::uint32_t>(in.index(channel, nearest_y, nearest_x)),
            nearest_y == y && nearest_x == x};
  }

  [[nodiscard]] STOKER_HOST_DEVICE Pixel pixel_at(std::uint32_t element) const {
    const std::uint32_t line = innermost.divide(element);
    const std::uint32_t outer = middle.divide(line);
    const auto first = static_cast<std::int32_t>(outer);
    const auto second = static_cast<std::int32_t>(line - outer * middle.value());
    const auto third = static_cast<std::int32_t>(element - line * innermost.value());
    return channels_last ? Pixel{third, first, second} : Pixel{first, second, third};
  }

  [[nodiscard]] STOKER_HOST_DEVICE Origin origin_of(Window window, std::uint32_t element) const {
    const Pixel pixel = pixel_at(element);
    return origin_of(window, pixel.channel, pixel.y, pixel.x);
  }
};

}  // namespace stoker
