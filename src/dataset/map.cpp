// Map and augment: a user's function over the fields of each sample.
#include <algorithm>
#include <array>

#include "core/cache_prefetch.hpp"
#include "core/messages.hpp"
#include "dataset/sample_frame.hpp"
#include "dataset/user_code.hpp"
#include "dataset/view.hpp"
#include "order/random.hpp"

namespace stoker {
namespace {

using MapFunction = std::function<void(const Sample&, Sample&)>;
using AugmentFunction = std::function<void(const Sample&, Sample&, Random&)>;

// One of the two functions is set.
class Mapped final : public View {
 public:
  Mapped(const SourcePtr& base, Schema fields, MapFunction map, AugmentFunction augment)
      : View(base, base->schema(), base->size(), 4),
        written_(std::move(fields)),
        map_(std::move(map)),
        augment_(std::move(augment)) {
    if (!written_.empty()) check_schema(written_, true);
    has_pictures_ |= std::ranges::any_of(written_, is_picture_field);
    for (const Field& field : written_) {
      places_.push_back(find_field(schema_, field.name).value_or(schema_.size()));
      schema_.resize(std::max(schema_.size(), places_.back() + 1));
      schema_[places_.back()] = field;
    }
    const Schema& given = base->schema();
    widest_ = std::ranges::max_element(given, {}, [](const Field& f) { return held_bytes(f); }) -
              given.begin();
    if (augment_) ++augments_;
  }

  // Other values may number other classes.
  std::vector<std::string> class_names() const override {
    return find_field(written_, "label") ? std::vector<std::string>() : base_->class_names();
  }
  Vocabularies vocabularies() const override {
    return find_field(written_, "categories") ? Vocabularies() : base_->vocabularies();
  }
  std::vector<std::string> column_names(std::size_t field) const override {
    return writes(field) ? std::vector<std::string>() : base_->column_names(field);
  }

  Storage storage() const override {
    Storage storage = base_->storage();
    storage.cheap = false;
    storage.scratch_bytes += usual_arena_bytes(written_);
    for (std::size_t field = 0; field < base_->schema().size(); ++field) {
      if (writes(field)) storage.scratch_bytes += held_bytes(base_->schema()[field]);
    }
    return storage;
  }

  std::unique_ptr<Reader> open(const Access& access) const override {
    return std::make_unique<MapReader>(*this, access);
  }

 private:
  struct MapReader final : Reader {
    MapReader(const Mapped& of, const Access& access)
        : view(of), base(of.base_->open(access)), number(access.augments_before + of.augments()) {}
    std::size_t read(RowNumbers rows, RowRefs out) override {
      return view.read(*base, rows, out, number);
    }

    const Mapped& view;
    std::unique_ptr<Reader> base;
    int number;  // of an augment, which no other that a row passes has
  };

  [[nodiscard]] bool writes(std::size_t field) const {
    return std::ranges::find(places_, field) != places_.end();
  }

  // The base answers straight into `out`, except for the fields that are to be replaced.
  std::size_t read(Reader& base, RowNumbers rows, RowRefs out, int number) const {
    const Schema& given = base_->schema();
    Scratch::Frame scratch(out.context().scratch);
    std::array<FieldRefs, kMaxFields> fields;
    for (std::size_t field = 0; field < given.size(); ++field) {
      fields[field] = writes(field) ? refs_in(scratch, given[field], rows.size()) : out[field];
    }
    const RowRefs in = out.with_fields({fields.data(), given.size()});
    const std::size_t count = base.read(rows, in);
    align_rows(in, count);
    apply(rows.first(count), in, out, number);
    return count;
  }

  void align_rows(const RowRefs& in, std::size_t count) const {
    for (std::size_t field = 0; field < in.fields(); ++field) {
      const std::size_t low_bits = size_of(base_->schema()[field].dtype) - 1;
      const RowRefs one = in.some_fields(field, 1);
      const std::byte* const* const bytes = one[0].bytes;
      for (std::size_t i = 0; i < count && low_bits != 0; ++i) {
        if ((reinterpret_cast<std::uintptr_t>(bytes[i]) & low_bits) != 0) one.move_row(i, i);
      }
    }
  }

  void apply(RowNumbers rows, const RowRefs& in, const RowRefs& out, int number) const {
    const ReadContext& context = out.context();
    const std::uint64_t key = draw(key_for(Purpose::own_code, context.seed, context.epoch), number);
    SampleFrame from(base_->schema(), context.scratch.arena());
    SampleFrame to(written_, context.scratch.arena(), &pictures_);
    const RowPrefetcher prefetcher({in[widest_].bytes, rows.size()}, in[widest_].row_bytes,
                                   in[(widest_ + 1) % in.fields()].bytes);
    std::array<const std::byte* const*, kMaxFields> given;
    std::array<FieldRefs, kMaxFields> room;
    for (std::size_t field = 0; field < in.fields(); ++field) given[field] = in[field].bytes;
    for (std::size_t field = 0; field < places_.size(); ++field) room[field] = out[places_[field]];
    for (std::size_t i = 0; i < rows.size(); ++i) {
      prefetcher.before(i);
      for (std::size_t field = 0; field < places_.size(); ++field) {
        to.point_at_room(field, room[field].claim(i), rows[i]);
      }
      if (Fault* const fault = out.fault(i)) {
        fault->before_augment |= augment_ && number == 1;
        continue;
      }
      for (std::size_t field = 0; field < in.fields(); ++field) {
        from.point_at_values(field, given[field][i]);
      }
      Scratch::Frame pictures(context.scratch);
      from.decode_into(pictures);
      const auto fault = run_user_code(*this, rows[i], map_ ? "map" : "augment", [&] {
        call(from.sample(), to.sample(), draw(key, out.position(i)), rows[i]);
        to.require_all_set();
      });
      if (fault) out.fail(i, *fault);
    }
  }

  // With the row in the key, a stand-in does not repeat a choice that made the row before it bad.
  void call(const Sample& in, Sample& out, std::uint64_t key, std::int64_t row) const {
    if (map_) return map_(in, out);
    Random random(draw(key, row));
    augment_(in, out, random);
  }

  Schema written_;
  std::vector<std::size_t> places_;  // of those, in the schema
  std::size_t widest_ = 0;           // of the base's fields
  MapFunction map_;
  AugmentFunction augment_;
  OwnPictures pictures_{*this};
};

}  // namespace

void require_unaugmented(const Dataset& data, std::string_view operation) {
  if (source_of(data)->augments() == 0) return;
  throw option_error(
      "{}: {} has an augment, whose random choices would be frozen. Call {} before augment.",
      operation, title_of(data), operation);
}

Dataset Dataset::map(Schema fields, MapFunction function) const {
  if (!function) throw OptionError("map: the function is empty. Give one.");
  return make_dataset<Mapped>(source_, std::move(fields), std::move(function), nullptr);
}

Dataset Dataset::augment(Schema fields, AugmentFunction function) const {
  if (!function) throw OptionError("augment: the function is empty. Give one.");
  return make_dataset<Mapped>(source_, std::move(fields), nullptr, std::move(function));
}

}  // namespace stoker
