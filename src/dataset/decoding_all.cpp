#include <algorithm>

#include "dataset/pictures.hpp"
#include "dataset/view.hpp"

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

}  // namespace

SourcePtr decoding_all(const SourcePtr& source, OnPicture on_picture) {
  if (std::ranges::none_of(source->schema(), is_picture_field)) return source;
  return std::make_shared<DecodingAll>(source, std::move(on_picture));
}

}  // namespace stoker
