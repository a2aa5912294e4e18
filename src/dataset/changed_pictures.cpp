// Views whose pictures keep sizes of their own.
#include "core/messages.hpp"
#include "dataset/pictures.hpp"
#include "dataset/view.hpp"
#include "transform/picture_options.hpp"

namespace stoker {
namespace {

class DecodingAll final : public PlainView {
 public:
  DecodingAll(const SourcePtr& base, OnPicture on_picture)
      : PlainView(base, base->schema(), base->size(), 0), on_picture_(std::move(on_picture)) {}

  std::size_t read(Reader& base, RowNumbers rows, RowRefs out) const override {
    const std::size_t count = base.read(rows, out);
    for (std::size_t field = 0; field < schema_.size(); ++field) {
      for (std::size_t i = 0; i < count && is_picture_field(schema_[field]); ++i) {
        if (out.fault(i) != nullptr) continue;
        try {
          const auto ref = load<PictureRef>(out[field].bytes[i]);
          Scratch::Frame memory(out.context().scratch);
          const Raster raster = load_picture(ref, Box::all_of, memory);
          if (on_picture_) store(out[field].claim(i), on_picture_(ref, raster));
        } catch (...) {
          out.fail(i, Fault::caught());
        }
      }
    }
    return count;
  }

 private:
  OnPicture on_picture_;
};

// It only notes the size, so that a crop still spares most of the decoding.
class ByShortSide final : public PlainView {
 public:
  ByShortSide(const SourcePtr& base, std::size_t field, const Resizing& resizing)
      : PlainView(base, base->schema(), base->size()), field_(field), resizing_(resizing) {}

  std::size_t read(Reader& base, RowNumbers rows, RowRefs out) const override {
    const std::size_t count = base.read(rows, out);
    for (std::size_t i = 0; i < count; ++i) {
      auto ref = load<PictureRef>(out[field_].bytes[i]);
      if (out.fault(i) == nullptr && ref.resizing != nullptr) {
        throw option_error(
            "resize: {} is resized by the short side twice. Leave one out, or call cache between "
            "them.",
            title());
      }
      ref.resizing = &resizing_;
      store(out[field_].claim(i), ref);
    }
    return count;
  }

 private:
  std::size_t field_;
  Resizing resizing_;
};

}  // namespace

SourcePtr decoding_all(const SourcePtr& source, OnPicture on_picture) {
  if (std::ranges::none_of(source->schema(), is_picture_field)) return source;
  return std::make_shared<DecodingAll>(source, std::move(on_picture));
}

Dataset Dataset::resize(const Resize& size, const std::string& field) const {
  const std::size_t index = require_field(schema(), field, "resize");
  const Field& stored = schema()[index];
  const Resizing resizing = checked_resize(size, stored);
  if (!resizing.is_set() || resizing.random) {
    throw option_error(
        "resize: it takes a size that is not random. Give one, or resize in the loader's {}.",
        Option("transforms"));
  }
  if (!is_picture_field(stored) && seems_channels_last(stored)) {
    throw option_error(
        "resize: the field {} seems to have its channels last. Resize it in the loader's {}, with "
        "{}.",
        stored, Option("transforms"), Option("stored_layout"));
  }
  if (is_picture_field(stored) && resizing.short_side > 0) {
    return make_dataset<ByShortSide>(source_, index, resizing);
  }
  return cut_pictures(*this, {{index, field, size}});
}

}  // namespace stoker
