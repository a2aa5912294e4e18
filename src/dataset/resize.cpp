#include "core/messages.hpp"
#include "dataset/pictures.hpp"
#include "dataset/view.hpp"
#include "transform/picture_options.hpp"

namespace stoker {
namespace {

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
