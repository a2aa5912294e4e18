#include "transform/field_transform.hpp"

#include <algorithm>
#include <cmath>

#include "core/fields.hpp"
#include "core/messages.hpp"
#include "transform/padding_options.hpp"
#include "transform/picture_options.hpp"

namespace stoker {
namespace {

template <class... Values>
OptionError unsuitable(const Transform& transform, FormatFor<Values...> why,
                       const Values&... values) {
  return option_error("the transform of {}: {}", in_quotes(transform.field),
                      formatted(why, values...));
}

bool normalizes(const Transform& transform) {
  return !transform.mean.empty() || !transform.scale.empty();
}

Layout layout_in(const Transform& transform) {
  return transform.stored_layout.value_or(Layout::chw);
}

Layout layout_out(const Transform& transform) {
  return transform.layout.value_or(layout_in(transform));
}

bool crops_or_flips(const Transform& transform) {
  const Crop& crop = transform.crop;
  return crop.height != 0 || crop.width != 0 || crop.pad != 0 || crop.random || transform.flip;
}

bool moves_elements(const Transform& transform) {
  return crops_or_flips(transform) || layout_out(transform) != layout_in(transform);
}

DType delivered_dtype(const Field& stored, const Transform& transform) {
  if (transform.dtype) return *transform.dtype;
  if (!normalizes(transform) && transform.one_hot == 0) return stored.dtype;
  return stored.dtype == DType::f64 ? DType::f64 : DType::f32;
}

bool holds_every_value(DType wide, DType narrow) {
  const auto is_signed = [](DType dtype) {
    return visit_dtype(dtype, []<class T>(T) { return std::is_signed_v<T>; });
  };
  return is_integer(wide) && is_integer(narrow) && size_of(wide) >= 4 &&
         size_of(wide) > size_of(narrow) && (is_signed(wide) || !is_signed(narrow));
}

void check_one_hot(const Field& stored, const Transform& transform) {
  if (transform.one_hot < 0) {
    throw unsuitable(transform, "{} is {}. Give the number of classes.", Option("one_hot"),
                     transform.one_hot);
  }
  if (!is_integer(stored.dtype) || elements_of(stored) != 1) {
    throw unsuitable(
        transform,
        "{} needs one integer for each sample, but the field is {}. Set {} to the label.",
        Option("one_hot"), stored, Option("field"));
  }
  if (normalizes(transform) || moves_elements(transform)) {
    throw unsuitable(transform, "{} combines only with {}. Remove the other options.",
                     Option("one_hot"), Option("dtype"));
  }
}

// A picture's extents, whatever the order in which they are stored.
struct PictureSize {
  std::int64_t channels;
  std::int64_t height;
  std::int64_t width;

  [[nodiscard]] Axes axes(Layout layout) const {
    const auto c = static_cast<std::int32_t>(channels);
    const auto h = static_cast<std::int32_t>(height);
    const auto w = static_cast<std::int32_t>(width);
    return layout == Layout::hwc && c > 1 ? Axes{h, w, 1, w * c, c} : Axes{h, w, h * w, w, 1};
  }

  [[nodiscard]] Shape shape(Layout layout) const {
    return layout == Layout::hwc ? Shape{height, width, channels} : Shape{channels, height, width};
  }
};

PictureSize stored_extents(const Field& stored, const Transform& transform) {
  const Shape& shape = stored.shape;
  if (shape.size() == 2) return {1, shape[0], shape[1]};
  if (shape.size() != 3) {
    throw unsuitable(transform,
                     "{}, {} and {} need a picture of 2 or 3 dimensions, but the field is {}. Give "
                     "the source a {}.",
                     Option("crop"), Option("flip"), Option("layout"), stored, Option("shape"));
  }
  if (layout_in(transform) == Layout::hwc) return {shape[2], shape[0], shape[1]};
  return {shape[0], shape[1], shape[2]};
}

PictureSize cropped_extents(const PictureSize& in, const Transform& transform) {
  const Crop& crop = transform.crop;
  check_crop(crop, transform.field);
  const PictureSize out{in.channels, crop.height > 0 ? crop.height : in.height,
                        crop.width > 0 ? crop.width : in.width};
  if (out.height > in.height + 2 * crop.pad || out.width > in.width + 2 * crop.pad) {
    throw unsuitable(transform,
                     "a crop of {}x{} does not fit pictures of {}x{} with pad {}. Crop less, pad "
                     "more, or check {}.",
                     out.height, out.width, in.height, in.width, crop.pad, Option("stored_layout"));
  }
  return out;
}

Shape delivered_shape(const Field& stored, const Transform& transform) {
  if (transform.one_hot != 0) return {transform.one_hot};
  if (!moves_elements(transform)) return stored.shape;
  const PictureSize out = cropped_extents(stored_extents(stored, transform), transform);
  if (stored.shape.size() == 2) return {out.height, out.width};
  return out.shape(layout_out(transform));
}

Picture picture_for(const Field& stored, const Transform& transform) {
  const PictureSize in = stored_extents(stored, transform);
  const PictureSize out = cropped_extents(in, transform);
  const Layout layout = layout_out(transform);
  const Shape shape = out.shape(layout);
  return {.channels = static_cast<std::int32_t>(in.channels),
          .in = in.axes(layout_in(transform)),
          .out = out.axes(layout),
          .pad = static_cast<std::int32_t>(transform.crop.pad),
          .random = transform.crop.random,
          .flip = transform.flip,
          .channels_last = layout == Layout::hwc,
          .innermost = Divisor(static_cast<std::uint32_t>(shape[2])),
          .middle = Divisor(static_cast<std::uint32_t>(shape[1]))};
}

// A mean or a scale as the user gave it, looked up by stored element.
class Coefficients {
 public:
  Coefficients(const Field& stored, const Transform& transform, const char* name,
               const std::vector<double>& values, double neutral)
      : values_(values.empty() ? std::vector{neutral} : values) {
    const std::int64_t elements = elements_of(stored);
    const Channels channels = channels_of(stored, layout_in(transform));
    const std::int64_t count = std::ssize(values_);
    if (count != 1 && count != elements && count != channels.count) {
      throw unsuitable(transform,
                       "{} has {} values, but the field is {}. Give 1, one for each of its {} "
                       "channels (see {}), or one for each of its {} elements.",
                       Option(name), count, stored, channels.count, Option("stored_layout"),
                       elements);
    }
    run_ = count == 1 ? elements : count == elements ? 1 : channels.run;
  }

  [[nodiscard]] std::int64_t run() const { return run_; }
  [[nodiscard]] double at(std::int64_t element) const {
    return values_[element / run_ % std::ssize(values_)];
  }

 private:
  std::vector<double> values_;
  std::int64_t run_ = 1;
};

template <class Real>
std::vector<std::byte> tabulate(const Field& stored, const Transform& transform, Divisor& sharing) {
  const Coefficients means(stored, transform, "mean", transform.mean, 0);
  const Coefficients scales(stored, transform, "scale", transform.scale, 1);
  const std::int64_t elements = elements_of(stored);
  std::int64_t run = std::min(means.run(), scales.run());
  if (run != elements && run % 4 != 0) run = 1;
  sharing = Divisor(static_cast<std::uint32_t>(run));

  const std::int64_t entries = elements / run;
  std::vector<std::byte> table(2 * entries * sizeof(Real));
  for (std::int64_t i = 0; i < entries; ++i) {
    const auto mean = static_cast<Real>(means.at(i * run));
    const auto scale = static_cast<Real>(scales.at(i * run));
    if (!std::isfinite(mean) || !std::isfinite(scale) || scale == 0) {
      throw unsuitable(
          transform,
          "element {} has mean {} and scale {}. Both must be finite in {}, and the scale not zero.",
          i * run, means.at(i * run), scales.at(i * run), dtype_of<Real>());
    }
    store(&table[i * sizeof(Real)], mean);
    store(&table[(entries + i) * sizeof(Real)], scale);
  }
  return table;
}

}  // namespace

void require_plain_layout(const Field& field, std::optional<Layout> given) {
  if (given || !seems_channels_last(field)) return;
  throw option_error(
      "the field {} seems to have its channels last. Set {} to hwc if so, or to chw if not.", field,
      Option("stored_layout"));
}

Channels channels_of(const Field& field, Layout layout) {
  const std::int64_t elements = elements_of(field);
  if (field.shape.empty() || field.shape.size() == 2) return {1, elements};
  if (layout == Layout::hwc) return {field.shape.back(), 1};
  return {field.shape[0], elements / field.shape[0]};
}

FieldTransform::FieldTransform(const Field& stored, const Output& output)
    : stored_field_(output.field) {
  Transform transform = output.transform;
  if (!is_sequence(stored) && transform.padding != Padding()) {
    throw unsuitable(transform, "{} is for a sequence, but the field is {}. Leave it unset.",
                     Option("padding"), stored);
  }
  if (const Resizing resizing = checked_resize(transform.resize, stored); resizing.is_set()) {
    const Field planes = resized(stored, transform, resizing);
    transform.layout = layout_out(transform);
    transform.stored_layout = Layout::chw;
    compile(planes, transform);
    recipe_.in_bytes = static_cast<std::uint32_t>(size_of(stored));
  } else if (is_sequence(stored)) {
    compile_sequence(stored, output);
  } else {
    compile(stored, transform);
  }
  delivered_.name = output.name;
  recipe_.picture.view_key = key_of_view(output.view);
}

Field FieldTransform::resized(const Field& stored, const Transform& transform,
                              const Resizing& resizing) {
  // The kernel has room for the weights of so many pixels.
  constexpr std::int64_t kMostShrinking = 40;
  require_plain_layout(stored, transform.stored_layout);
  const PictureSize in = stored_extents(stored, transform);
  resize_ = {resizing, in.axes(layout_in(transform))};
  const Sides sides = resizing.sides_for({resize_->stored.height, resize_->stored.width});
  Field planes{stored.name, stored.dtype, {in.channels, sides.height, sides.width}};
  if (stored.shape.size() == 2) planes.shape.erase(planes.shape.begin());
  if (in.height > kMostShrinking * sides.height || in.width > kMostShrinking * sides.width ||
      std::max(sides.height, sides.width) > kLongestSide ||
      objection_to(planes.dtype, planes.shape) || transform.one_hot != 0) {
    throw unsuitable(transform,
                     "{} cannot make {} of {}. It shrinks up to {} times, to sides up to {} and {} "
                     "in all, and not with {}. Shrink it with {} first.",
                     Option("resize"), planes.shape, stored.shape, kMostShrinking, kLongestSide,
                     readable_bytes(kMaxSampleBytes), Option("one_hot"), Option("Dataset::resize"));
  }
  if (layout_in(transform) == Layout::hwc &&
      std::max(std::ssize(transform.mean), std::ssize(transform.scale)) > in.channels) {
    throw unsuitable(transform, "after a {} of hwc, give {} and {} one value for each channel.",
                     Option("resize"), Option("mean"), Option("scale"));
  }
  return planes;
}

void FieldTransform::compile_sequence(const Field& stored, const Output& output) {
  const Transform& transform = output.transform;
  if (transform.one_hot != 0 || moves_elements(transform)) {
    throw unsuitable(transform, "the field {} is a sequence, which takes only {}, {}, {} and {}.",
                     stored, Option("dtype"), Option("mean"), Option("scale"), Option("padding"));
  }
  padder_ = checked_padding(transform, delivered_dtype(stored, transform));
  if (output.is_lengths) {
    compile({stored.name, DType::i32}, {});
    if (padder_->end_to_end) table_.resize(sizeof(std::int32_t));
  } else {
    compile(item_of(stored), transform);
    Shape& shape = delivered_.shape;
    if (padder_->width > 0) {
      shape.insert(shape.begin(), padder_->width);
      if (const auto objection = objection_to(delivered_.dtype, shape)) {
        throw unsuitable(transform, "{}. Lower the {}.", *objection, Option("length"));
      }
    } else if (!padder_->end_to_end) {
      shape.insert(shape.begin(), kVariable);
    }
    recipe_.out_bytes *= padder_->width;
  }
  recipe_.kind = output.is_lengths ? Recipe::Kind::lengths : Recipe::Kind::sequence;
  recipe_.in_bytes = sizeof(SequenceRef);
}

void FieldTransform::compile(const Field& stored, const Transform& transform) {
  if (transform.one_hot != 0) check_one_hot(stored, transform);
  if (crops_or_flips(transform) || transform.layout) {
    require_plain_layout(stored, transform.stored_layout);
  }
  delivered_ = {stored.name, delivered_dtype(stored, transform),
                delivered_shape(stored, transform)};
  if (const auto objection = objection_to(delivered_.dtype, delivered_.shape)) {
    throw unsuitable(transform, "{}.", *objection);
  }

  recipe_.in = stored.dtype;
  recipe_.out = delivered_.dtype;
  recipe_.exact = recipe_.in == recipe_.out && !normalizes(transform);
  recipe_.widens = !normalizes(transform) && holds_every_value(recipe_.out, recipe_.in);
  const auto needs_double = []<class T>(T) { return kNeedsDouble<T>; };
  recipe_.in_double =
      visit_dtype(recipe_.in, needs_double) || visit_dtype(recipe_.out, needs_double);
  recipe_.in_elements = static_cast<std::uint32_t>(elements_of(stored));
  recipe_.out_elements = static_cast<std::uint32_t>(elements_of(delivered_));
  recipe_.in_bytes = static_cast<std::uint32_t>(size_of(stored));
  recipe_.out_bytes = static_cast<std::uint32_t>(size_of(delivered_));
  if (transform.one_hot != 0) {
    recipe_.kind = Recipe::Kind::one_hot;
    return;
  }
  if (!recipe_.exact) {
    recipe_.kind = Recipe::Kind::convert;
    table_ = recipe_.in_double ? tabulate<double>(stored, transform, recipe_.sharing)
                               : tabulate<float>(stored, transform, recipe_.sharing);
  }
  if (moves_elements(transform) || resize_) {
    recipe_.kind = Recipe::Kind::picture;
    recipe_.picture = picture_for(stored, transform);
    recipe_.by_channel = std::max(std::ssize(transform.mean), std::ssize(transform.scale)) <=
                         recipe_.picture.channels;
  }
}

Recipe FieldTransform::recipe(const std::byte* table) const {
  Recipe bound = recipe_;
  bound.means = table;
  bound.scales = table + table_.size() / 2;
  if (resize_) bound.resize = &*resize_;
  if (padder_) bound.padder = &*padder_;
  return bound;
}

std::optional<std::string> FieldTransform::objection_to_value(const std::byte* stored) const {
  if (padder_) {
    const std::int64_t length = load<SequenceRef>(stored).length;
    if (length <= padder_->longest) return std::nullopt;
    return formatted("{} has the length {}, but its {} allows {}. Raise that, or set {}.",
                     in_quotes(delivered_.name), length, Option("padding"), padder_->longest,
                     Option("truncate"));
  }
  const double label = load_as_double(stored, recipe_.in);
  if (label >= 0 && label < recipe_.out_elements) return std::nullopt;
  return formatted("{} is {}, but {} allows 0 to {}. Raise {}, or number the classes from 0.",
                   in_quotes(delivered_.name), label, Option("one_hot"), recipe_.out_elements - 1,
                   Option("one_hot"));
}

}  // namespace stoker
