#include <algorithm>
#include <cmath>
#include <cstdio>

#include "cli/canvas.hpp"
#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/values.hpp"

namespace stoker::cli {
namespace {

constexpr Colour kPaper = {40, 44, 52};
constexpr Colour kInk = {235, 235, 235};
constexpr Colour kNotFinite = {255, 0, 255};
constexpr int kGap = 6;
constexpr std::int64_t kUsualSide = 128;  // of pictures that have none in common
constexpr std::int64_t kMostShown = 1024;

// The pictures of a batch, whose range is stretched from black to white.
class Pictures {
 public:
  Pictures(const Tensor& tensor, Layout layout, bool bgr)
      : tensor_(tensor), layout_(layout), bgr_(bgr) {
    const Shape& shape = tensor.shape();
    const bool last = layout == Layout::hwc && shape.size() == 4;
    channels_ = shape.size() == 3 ? 1 : static_cast<int>(shape[last ? 3 : 1]);
    height = static_cast<int>(shape[shape.size() - (last ? 3 : 2)]);
    width = static_cast<int>(shape[shape.size() - (last ? 2 : 1)]);
    for_each_value(tensor, [&](auto stored) {
      const auto value = static_cast<double>(stored);
      if (!std::isfinite(value)) return;
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
    });
  }

  // With fewer than three channels, the first is shown in grey.
  [[nodiscard]] Colour at(std::int64_t sample, std::int64_t y, std::int64_t x) const {
    const std::int64_t plane = std::int64_t{height} * width;
    Colour colour;
    for (int part = 0; part < 3; ++part) {
      const int channel = channels_ < 3 ? 0 : bgr_ ? 2 - part : part;
      const std::int64_t pixel = y * width + x;
      const double value =
          value_at(tensor_, sample * channels_ * plane + (layout_ == Layout::hwc
                                                              ? pixel * channels_ + channel
                                                              : channel * plane + pixel));
      if (!std::isfinite(value)) return kNotFinite;
      const double share =
          highest > lowest ? (value / 2 - lowest / 2) / (highest / 2 - lowest / 2) : 0;
      colour[part] = static_cast<std::uint8_t>(std::lround(255 * share));
    }
    return colour;
  }

  int height = 0;
  int width = 0;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;

 private:
  const Tensor& tensor_;
  Layout layout_;
  bool bgr_;
  int channels_ = 0;
};

std::string caption(const Batch& batch, std::int64_t sample,
                    const std::vector<std::string>& names) {
  const Tensor& labels = batch["label"];
  const double label = value_at(labels, count_values(labels) / batch.size() * sample);
  const bool named = label >= 0 && label < static_cast<double>(names.size());
  return named ? names[static_cast<std::size_t>(label)] : fmt::format("{:g}", label);
}

Dataset without_masks(const Dataset& data) {
  const bool has_masks = has_field(data, "label") && varies(data.select({"label"}).schema()[0]);
  return has_masks ? data.select({"data"}) : data;
}

// A flat sample whose size is a square is taken for a grey picture.
Dataset as_pictures(const Dataset& data) {
  const Field field = data.select({"data"}).schema()[0];
  if (!is_sequence(field) && (field.shape.size() == 2 || field.shape.size() == 3)) return data;
  const std::int64_t side = std::lround(std::sqrt(elements_of(field)));
  if (field.shape.size() == 1 && side * side == elements_of(field)) {
    return data.reshape({1, side, side});
  }
  throw OptionError(
      fmt::format("a sample has {} values, which make no picture. Give --shape, such as 3x32x32.",
                  elements_of(field)));
}

}  // namespace

void show(const SourceFlags& source, LoaderOptions options, const std::filesystem::path& png) {
  if (options.batch_size > kMostShown) {
    throw OptionError("a sheet holds up to 1024 samples. Lower --batch-size.");
  }
  std::error_code ignored;
  if (png.extension() != ".png" && std::filesystem::is_regular_file(png, ignored)) {
    throw OptionError(png.string() + " exists, and only a .png is replaced. Choose another name.");
  }
  Transform transform = options.transforms.at(0);
  const Input input(move_resize(source, transform));
  const Dataset data = as_pictures(without_masks(input.data()));
  print_doubts(data);
  const bool labelled = has_field(data, "label");
  const std::vector<std::string> names = data.class_names();
  const Field field = data.select({"data"}).schema()[0];
  if (varies(field) && !source.will_resize() && transform.crop.height == 0) {
    transform.resize.short_side = transform.crop.height = transform.crop.width = kUsualSide;
  }
  const Layout layout = layout_to_show(field, transform.stored_layout);
  transform.stored_layout = layout;
  const bool normalizes = !transform.mean.empty() || !transform.scale.empty();
  if (normalizes && fits_as(field, DType::f64)) transform.dtype = DType::f64;
  options.transforms = {transform};
  if (!data.has_size() && options.shuffle_window == 0) options.order = Order::sequential;
  options.depth = 1;
  options.threads = 0;
  const Batch batch = Loader(data, options).next();
  const Pictures pictures(batch["data"], layout, source.options.lmdb.bgr);

  // Small pictures are enlarged by a whole factor, and large ones sampled.
  const int longest = std::max(pictures.height, pictures.width);
  const int zoom = std::max(1, 112 / longest);
  const int step = (longest + 255) / 256;
  const int tile_width = std::max(pictures.width * zoom / step, 1);
  const int tile_height = std::max(pictures.height * zoom / step, 1);
  const int cell_width = std::max(tile_width, 6 * Canvas::kLetterWidth) + kGap;
  const int cell_height = tile_height + (labelled ? Canvas::kLetterHeight : 0) + kGap;
  const auto count = static_cast<int>(batch.size());
  const auto columns = static_cast<int>(std::ceil(std::sqrt(count)));
  Canvas sheet(kGap + columns * cell_width, kGap + (count + columns - 1) / columns * cell_height,
               kPaper);
  for (int sample = 0; sample < count; ++sample) {
    const int left = kGap + sample % columns * cell_width;
    const int top = kGap + sample / columns * cell_height;
    for (int y = 0; y < tile_height; ++y) {
      for (int x = 0; x < tile_width; ++x) {
        sheet.fill(left + x, top + y, 1, 1, pictures.at(sample, y * step / zoom, x * step / zoom));
      }
    }
    if (!labelled) continue;
    sheet.write(left, top + tile_height,
                caption(batch, sample, names).substr(0, cell_width / Canvas::kLetterWidth), kInk);
  }
  sheet.save_png(png);
  input.print_left_out();
  std::fprintf(stderr, "%d samples of %dx%d; black is %g and white is %g\n", count, pictures.height,
               pictures.width, pictures.lowest, pictures.highest);
}

}  // namespace stoker::cli
