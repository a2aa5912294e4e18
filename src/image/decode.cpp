#include <algorithm>
#include <array>

#include "core/fault.hpp"
#include "core/messages.hpp"
#include "core/text.hpp"
#include "image/codecs.hpp"

namespace stoker {
namespace {

struct Codec {
  std::string_view kind;
  bool (*starts)(std::string_view head);
  Raster (*decode)(const Decoding&);
};

// Two letters alone would start many a text. The size of the header has zero bytes.
bool starts_bmp(std::string_view head) {
  return head.size() >= 18 && head.starts_with("BM") && head[14] >= 12 && head[15] == 0 &&
         head[16] == 0 && head[17] == 0;
}

bool starts_pnm(std::string_view head) {
  const std::size_t next = head.find_first_not_of(" \t\r\n", 2);
  return next != std::string_view::npos && next > 2 && head[0] == 'P' && head[1] >= '1' &&
         head[1] <= '6' && (head[next] == '#' || (head[next] >= '0' && head[next] <= '9'));
}

constexpr auto kCodecs = std::to_array<Codec>({
    {"a JPEG file", [](std::string_view head) { return head.starts_with("\xff\xd8\xff"); },
     decode_jpeg},
    {"a PNG file", [](std::string_view head) { return head.starts_with("\x89PNG\r\n"); },
     decode_png},
    {"a WebP file",
     [](std::string_view head) {
       return head.size() >= 12 && head.starts_with("RIFF") && head.substr(8, 4) == "WEBP";
     },
     decode_webp},
    {"a BMP file", starts_bmp, decode_bmp},
    {"a PNM file", starts_pnm, decode_pnm},
});

const Codec* codec_for(std::string_view head) {
  const auto* const found =
      std::ranges::find_if(kCodecs, [&](const Codec& codec) { return codec.starts(head); });
  return found != kCodecs.end() ? found : nullptr;
}

Raster in_style(Raster raster, PixelStyle style, Scratch::Frame& memory) {
  raster.may_be_mask = style.pixels == Pixels::stored && raster.channels == 1;
  if (style.pixels == Pixels::stored) return raster;
  if (raster.channels < 3) {
    raster.channel_stride = 0;
  } else if (style.pixels == Pixels::grey) {
    return brightness_of(raster, memory);
  } else if (style.bgr) {
    raster.start += 2;
    raster.channel_stride = -1;
    raster.has_quads = false;
  }
  raster.channels = style.pixels == Pixels::grey ? 1 : 3;
  return raster;
}

// `raster` is a whole picture.
Raster upright(Raster raster, int orientation) {
  const auto is_among = [&](std::string_view digits) {
    return digits.find(static_cast<char>('0' + orientation)) != std::string_view::npos;
  };
  const bool upside_down = is_among("3467");
  const bool mirrored = is_among("2378");
  raster.start =
      raster.at(0, upside_down ? raster.box.height - 1 : 0, mirrored ? raster.box.width - 1 : 0);
  if (upside_down) raster.row_stride = -raster.row_stride;
  if (mirrored) raster.column_stride = -raster.column_stride;
  if (orientation >= 5) {
    std::swap(raster.row_stride, raster.column_stride);
    std::swap(raster.box.height, raster.box.width);
  }
  raster.has_quads = false;
  return raster;
}

}  // namespace

std::string_view picture_kind(std::string_view head) {
  const Codec* const codec = codec_for(head);
  return codec != nullptr ? codec->kind : std::string_view();
}

Raster decode_picture(std::span<const std::byte> file, PixelStyle style, const ChooseBox& choose,
                      Scratch::Frame& memory) {
  const Codec* const codec = codec_for(as_text(file));
  if (codec == nullptr) {
    throw data_error(
        "expected a JPEG, PNG, WebP, BMP or PNM file, but found {} bytes that start with {}. "
        "Convert it to one of those, or leave it out.",
        file.size(), in_quotes(as_text(file), 16));
  }
  const auto decode = [&](const ChooseBox& chooser) {
    return in_style(codec->decode({file, style.pixels == Pixels::stored, chooser, memory}), style,
                    memory);
  };
  const bool turns = style.exif_orientation && codec->decode == decode_jpeg;
  const int orientation = turns ? orientation_of_jpeg(file) : 1;
  if (orientation == 1) return decode(choose);
  const Raster turned = upright(decode(Box::all_of), orientation);
  choose(turned.sides());
  return turned;
}

// ITU-R BT.601, in 16-bit fixed point.
Raster brightness_of(const Raster& colour, Scratch::Frame& memory) {
  Raster grey = Raster::interleaved(colour.box, 1, 1, memory);
  grey.is_narrowed = colour.is_narrowed;
  const std::ptrdiff_t green = colour.channel_stride;
  const std::ptrdiff_t blue = 2 * green;
  for (std::int32_t y = grey.box.top; y < grey.box.bottom(); ++y) {
    const std::uint8_t* rgb = colour.line(y);
    for (std::uint8_t& value : std::span(grey.line(y), grey.box.width)) {
      const int sum = 19595 * rgb[0] + 38470 * rgb[green] + 7471 * rgb[blue];
      value = static_cast<std::uint8_t>((sum + 32768) >> 16);
      rgb += colour.column_stride;
    }
  }
  return grey;
}

Sides checked_sides(std::int64_t height, std::int64_t width) {
  if (std::min(height, width) < 1 || height > kMaxPixels / width) {
    throw data_error(
        "the picture has {}x{} pixels, and the limit is 1 to {}. Shrink it, or leave it out.",
        height, width, kMaxPixels);
  }
  return {static_cast<std::int32_t>(height), static_cast<std::int32_t>(width)};
}

void refuse_picture(std::string_view kind, std::string_view cause) {
  throw data_error("the {} cannot be decoded ({}). Replace it, or leave it out.", kind, cause);
}

// No row is to blame, so none is replaced.
void refuse_without_codec(std::string_view kind, std::string_view packages) {
  throw StorageError(
      formatted("Stoker was built without a decoder for {}. Install {}, and build it again.", kind,
                packages));
}

}  // namespace stoker
