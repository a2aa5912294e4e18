#include <algorithm>
#include <array>

#include "core/gather.hpp"
#include "core/messages.hpp"
#include "dataset/pictures.hpp"
#include "dataset/view.hpp"
#include "image/resample.hpp"
#include "transform/picture.hpp"
#include "transform/picture_options.hpp"

namespace stoker {
namespace {

Box around(Box a, Box b) {
  const std::int32_t top = std::min(a.top, b.top);
  const std::int32_t left = std::min(a.left, b.left);
  return {top, left, std::max(a.bottom(), b.bottom()) - top, std::max(a.right(), b.right()) - left};
}

Sides first_sides(const Dataset& data, std::size_t field) {
  const Dataset alone = data.select({data.schema()[field].name});
  if (!data.has_size()) {
    throw option_error("the field {} has pictures of any sizes. Give it one with {}.",
                       alone.schema()[0], Option("resize"));
  }
  const auto reader = source_of(alone)->open({});
  const RowBuffer row(alone.schema(), 1);
  Scratch scratch;
  const auto ref_at = [&](std::int64_t index) {
    read_packed(*reader, index, 1, row.columns(), scratch);
    return load<PictureRef>(row.columns().at(0, 0));
  };
  return form_of_first(data.size(), ref_at).sides;
}

// A checked PictureCut.
class Cutter {
 public:
  Cutter(const Dataset& data, const PictureCut& cut) : crop_(cut.crop) {
    const Field& stored = data.schema()[cut.field];
    resizing_ = checked_resize(cut.resize, stored);
    check_crop(crop_, stored.name);
    Sides before = resizing_.sides;
    if (!is_variable(stored)) {
      before = resizing_.sides_for(sides_of(stored));
    } else if (before.height == 0 && (crop_.height == 0 || crop_.width == 0)) {
      if (resizing_.is_set()) {
        throw option_error(
            "the transform of {}: a {} by the short side leaves pictures of several sizes. Add a "
            "{}.",
            in_quotes(stored.name), Option("resize"), Option("crop"));
      }
      only_sides_ = before = first_sides(data, cut.field);
    }
    made = {cut.name, stored.dtype, stored.shape};
    made.shape.end()[-2] = crop_.height > 0 ? crop_.height : before.height;
    made.shape.back() = crop_.width > 0 ? crop_.width : before.width;
    check_schema({made});
    picture_.out = {sides_of(made).height, sides_of(made).width};
    picture_.pad = static_cast<std::int32_t>(crop_.pad);
    picture_.random = crop_.random;
    picture_.view_key = key_of_view(cut.view);
    if (before.height > 0) require_room<OptionError>(before);
  }

  [[nodiscard]] bool is_random() const { return resizing_.random || crop_.random; }

  [[nodiscard]] Cut cut_for(Sides stored, std::uint64_t key, std::int64_t position) const {
    if (only_sides_ && stored != only_sides_) {
      throw option_error("the picture is {}x{}, but the first is {}x{}. Give all one size with {}.",
                         stored.height, stored.width, only_sides_->height, only_sides_->width,
                         Option("resize"));
    }
    const Sides sides = resizing_.sides_for(stored);
    require_short_sides(sides);
    require_room<DataError>(sides);
    Picture picture = picture_;
    picture.in = {sides.height, sides.width};
    const Window window = picture.window_at(key, position);
    return {resizing_.part_of(stored, picture.word_for_part(key, position)),
            sides,
            {window.top, window.left, picture.out.height, picture.out.width},
            resizing_.filter,
            resizing_.spares_masks};
  }

  Field made;

 private:
  template <class Kind>
  void require_room(Sides sides) const {
    const Axes& out = picture_.out;
    if (std::max(out.height - sides.height, out.width - sides.width) <= 2 * crop_.pad) return;
    throw Kind(formatted("a crop of {}x{} does not fit {}x{} with pad {}. Crop less, or set {}.",
                         out.height, out.width, sides.height, sides.width, crop_.pad,
                         Option("resize")));
  }

  Resizing resizing_;
  Crop crop_;
  Picture picture_;
  std::optional<Sides> only_sides_;
};

class CutPictures final : public PlainView {
 public:
  CutPictures(const Dataset& data, const std::vector<PictureCut>& cuts)
      : PlainView(source_of(data), {}, source_of(data)->size(), 8) {
    bool is_random = false;
    for (std::size_t field = 0; field < data.schema().size(); ++field) {
      std::vector<Cutter>& own = cutters_.emplace_back();
      places_.push_back(schema_.size());
      for (const PictureCut& cut : cuts) {
        if (cut.field != field) continue;
        schema_.push_back(own.emplace_back(data, cut).made);
        is_random |= own.back().is_random();
      }
      if (own.empty()) schema_.push_back(data.schema()[field]);
    }
    if (is_random) ++augments_;
  }

  std::vector<std::string> column_names(std::size_t field) const override {
    const std::size_t stored = std::ranges::upper_bound(places_, field) - places_.begin() - 1;
    return cutters_[stored].empty() ? base_->column_names(stored) : std::vector<std::string>();
  }

  Storage storage() const override {
    Storage storage = base_->storage();
    storage.cheap = false;
    for (const Field& field : base_->schema()) storage.scratch_bytes += held_bytes(field);
    return storage;
  }

  std::size_t read(Reader& base, RowNumbers rows, RowRefs out) const override {
    const Schema& stored = base_->schema();
    Scratch::Frame scratch(out.context().scratch);
    std::array<FieldRefs, kMaxFields> fields;
    for (std::size_t field = 0; field < stored.size(); ++field) {
      fields[field] = cutters_[field].empty() ? out[places_[field]]
                                              : refs_in(scratch, stored[field], rows.size());
    }
    const std::size_t count = base.read(rows, out.with_fields({fields.data(), stored.size()}));
    for (std::size_t i = 0; i < count; ++i) {
      if (Fault* const fault = out.fault(i)) {
        fault->before_augment |= base_->augments() == 0;
        static_cast<void>(out.from_row(i).claim(1));
        continue;
      }
      try {
        cut_row({fields.data(), stored.size()}, rows[i], i, out);
      } catch (...) {
        out.fail(i, Fault::caught());
      }
    }
    return count;
  }

 private:
  // Masks are held against the first other picture, if random choices would part them.
  void cut_row(std::span<const FieldRefs> fields, std::int64_t row, std::size_t i,
               const RowRefs& out) const {
    std::optional<Sides> picture;
    std::optional<Sides> mask;
    for (std::size_t field = 0; field < fields.size(); ++field) {
      if (cutters_[field].empty()) continue;
      const auto [sides, is_mask] = cut_field(field, fields[field].bytes[i], out.from_row(i));
      std::optional<Sides>& first = is_mask ? mask : picture;
      if (!first && cutters_[field][0].is_random()) first = sides;
    }
    if (!picture || !mask || picture == mask) return;
    throw data_error(
        "{}: the picture is {}x{} and its mask {}x{}, so a random part of one is not that of the "
        "other. Check that they belong together, or give both one size with {}.",
        origin(row), picture->height, picture->width, mask->height, mask->width,
        Option("Dataset::resize"));
  }

  // Returns the stored size, and whether it is a mask.
  std::pair<Sides, bool> cut_field(std::size_t field, const std::byte* bytes,
                                   const RowRefs& out) const {
    const ReadContext& context = out.context();
    const std::uint64_t key = key_for(Purpose::augmentation, context.seed, context.epoch);
    const std::vector<Cutter>& cutters = cutters_[field];
    std::array<Cut, kMaxFields> cuts;
    Sides found;
    const auto choose = [&](Sides sides) {
      found = sides;
      Box needed;
      for (std::size_t i = 0; i < cutters.size(); ++i) {
        cuts[i] = cutters[i].cut_for(sides, key, out.position(0));
        needed = i == 0 ? cuts[i].needed() : around(needed, cuts[i].needed());
      }
      return needed;
    };
    Scratch::Frame memory(context.scratch);
    const Field& stored = base_->schema()[field];
    Raster raster;
    if (is_variable(stored)) {
      raster = load_picture(load<PictureRef>(bytes), std::ref(choose), memory);
    } else {
      choose(sides_of(stored));
      raster = Raster::planar(const_cast<std::byte*>(bytes), Box::all_of(sides_of(stored)),
                              stored.shape.size() == 3 ? static_cast<int>(stored.shape[0]) : 1,
                              size_of(stored.dtype));
    }
    for (std::size_t i = 0; i < cutters.size(); ++i) {
      resample(raster, cuts[i], out[places_[field] + i].claim(0), context.scratch);
    }
    return {found, raster.may_be_mask || is_named_as_mask(stored)};
  }

  std::vector<std::vector<Cutter>> cutters_;  // of each field of the base
  std::vector<std::size_t> places_;           // where each of those starts in the schema
};

}  // namespace

Dataset cut_pictures(const Dataset& data, const std::vector<PictureCut>& cuts) {
  return cuts.empty() ? data : make_dataset<CutPictures>(data, cuts);
}

Dataset of_one_size(const Dataset& data) {
  std::vector<PictureCut> cuts;
  for (std::size_t field = 0; field < data.schema().size(); ++field) {
    const Field& stored = data.schema()[field];
    if (is_sequence(stored)) static_cast<void>(elements_of(stored));  // says what to do instead
    if (is_variable(stored)) cuts.push_back({field, stored.name});
  }
  return cut_pictures(data, cuts);
}

}  // namespace stoker
