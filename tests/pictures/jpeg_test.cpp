#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <random>

// This needs <cstdio> first.
#include <jpeglib.h>

#include "core/messages.hpp"
#include "core/text.hpp"
#include "image/decode.hpp"
#include "support/pictures.hpp"

namespace stoker::test {
namespace {

struct JpegKind {
  int channels;
  int across;  // samples of brightness for each of colour
  int down;
  bool progressive;
  int restart_interval;
};

std::string as_jpeg(TestPicture picture, const JpegKind& kind) {
  jpeg_compress_struct state{};
  jpeg_error_mgr errors{};
  state.err = jpeg_std_error(&errors);
  jpeg_create_compress(&state);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;  // NOLINT(google-runtime-int)
  jpeg_mem_dest(&state, &bytes, &size);
  state.image_height = static_cast<JDIMENSION>(picture.height);
  state.image_width = static_cast<JDIMENSION>(picture.width);
  state.input_components = kind.channels;
  state.in_color_space = kind.channels == 1   ? JCS_GRAYSCALE
                         : kind.channels == 3 ? JCS_RGB
                                              : JCS_CMYK;
  jpeg_set_defaults(&state);
  state.comp_info[0].h_samp_factor = kind.across;
  state.comp_info[0].v_samp_factor = kind.down;
  state.restart_interval = kind.restart_interval;
  if (kind.progressive) jpeg_simple_progression(&state);
  jpeg_start_compress(&state, TRUE);
  while (state.next_scanline < state.image_height) {
    JSAMPROW line = &picture.planes[state.next_scanline * picture.width * kind.channels];
    jpeg_write_scanlines(&state, &line, 1);
  }
  jpeg_finish_compress(&state);
  jpeg_destroy_compress(&state);
  std::string file(reinterpret_cast<const char*>(bytes), size);
  std::free(bytes);
  return file;
}

std::vector<std::byte> pixels_in(const Raster& raster, Box box) {
  std::vector<std::byte> pixels;
  for (int y = box.top; y < box.bottom(); ++y) {
    for (int x = 3 * box.left; x < 3 * box.right(); ++x) {
      pixels.push_back(*raster.at(x % 3, y, x / 3));
    }
  }
  return pixels;
}

TEST(Jpeg, APartIsThatOfTheWhole) {
  std::mt19937 random(1);
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  const auto samplings =
      std::to_array<std::pair<int, int>>({{1, 1}, {2, 1}, {2, 2}, {2, 2}, {1, 2}, {4, 1}, {4, 2}});
  Scratch scratch;
  std::int64_t spared = 0;
  for (int round = 0; round < 280; ++round) {
    const auto [across, down] = samplings[round % samplings.size()];
    const JpegKind kind{round % 5 == 0                  ? 1
                        : round % 11 == 0 && across < 4 ? 4
                                                        : 3,
                        across, down, round % 8 == 0, round % 3 == 0 ? 2 : 0};
    const Sides sides{between(1, 90), between(1, 120)};
    const std::string file =
        as_jpeg(TestPicture::noise(kind.channels, sides.height, sides.width, round), kind);
    Scratch::Frame outer(scratch);
    const Raster whole = decode_picture(as_bytes(file), {}, Box::all_of, outer);
    for (int i = 0; i < 30; ++i) {
      const int longest = i % 2 == 0 ? 3 : 120;
      Box box{0, 0, between(1, std::min(sides.height, longest)),
              between(1, std::min(sides.width, longest))};
      box.top = between(0, sides.height - box.height);
      box.left = between(0, sides.width - box.width);
      Scratch::Frame memory(scratch);
      const Raster part = decode_picture(
          as_bytes(file), {}, [&](Sides /*all*/) { return box; }, memory);
      ASSERT_EQ(pixels_in(part, box), pixels_in(whole, box)) << "round " << round << ", box " << i;
      spared += part.box.top > 0 && part.box.width < sides.width ? 1 : 0;
    }
  }
  EXPECT_GT(spared, 2000);
}

TEST(Jpeg, DamageBelowACropIsFoundByWithoutBadRows) {
  const Folder folder;
  const std::string file = as_jpeg(TestPicture::noise(3, 200, 32, 1), {3, 2, 2, false, 0});
  folder.write("cut.jpg", file.substr(0, file.size() * 9 / 10));
  folder.write("whole.jpg", file);
  const Dataset data = open_pictures(folder / "");
  EXPECT_EQ(Loader(data, {.batch_size = 2, .transforms = {{.crop = {8, 8}}}}).next().size(), 2);
  EXPECT_THAT(data.without_bad_rows().origin(0), testing::HasSubstr("whole.jpg"));
}

}  // namespace
}  // namespace stoker::test
