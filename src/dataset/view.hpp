#pragma once

#include <typeinfo>

#include "dataset/internals.hpp"

namespace stoker {

/// A source over one other. It passes on all that it does not override.
class View : public RowSource {
 public:
  View(SourcePtr base, Schema schema, std::optional<std::int64_t> size, int levels = 1)
      : RowSource(std::move(schema), size), base_(std::move(base)) {
    lie_over(*base_, levels);
    mixture_ = base_->mixture();
  }

  Storage storage() const override { return base_->storage(); }
  void locate(RowNumbers rows, Extents& out) const override { base_->locate(rows, out); }
  std::int64_t stored_row(std::int64_t row) const override { return base_->stored_row(row); }
  std::string describe() const override { return base_->describe(); }
  std::vector<std::string> class_names() const override { return base_->class_names(); }
  Vocabularies vocabularies() const override { return base_->vocabularies(); }
  std::vector<std::string> column_names(std::size_t field) const override {
    return base_->column_names(field);
  }
  std::string origin(std::int64_t row) const override { return base_->origin(row); }

 protected:
  SourcePtr base_;
};

/// A view whose readers need no state but a reader of the base.
class PlainView : public View {
 public:
  using View::View;

  std::unique_ptr<Reader> open(const Access& access) const override {
    return std::make_unique<ViewReader>(*this, base_->open(access));
  }

  // As Reader's, given the reader of the base.
  virtual std::size_t read(Reader& base, RowNumbers rows, RowRefs out) const = 0;

 private:
  struct ViewReader final : Reader {
    ViewReader(const PlainView& of, std::unique_ptr<Reader> under)
        : view(of), base(std::move(under)) {}
    std::size_t read(RowNumbers rows, RowRefs out) override { return view.read(*base, rows, out); }

    const PlainView& view;
    std::unique_ptr<Reader> base;
  };
};

/// Room for a base to answer about a field that the caller has none for.
inline FieldRefs refs_in(Scratch::Frame& scratch, const Field& field, std::size_t rows) {
  return {scratch.take<const std::byte*>(kMaxRowsPerRead),
          scratch.take<std::byte>(rows * held_bytes(field)), held_bytes(field)};
}

/// A source over several others.
class MultiView : public RowSource {
 public:
  MultiView(std::vector<SourcePtr> parts, Schema schema)
      : RowSource(std::move(schema), std::nullopt), parts_(std::move(parts)) {
    for (const SourcePtr& part : parts_) lie_over(*part);
  }

  [[nodiscard]] const std::vector<SourcePtr>& parts() const { return parts_; }

  Storage storage() const override {
    Storage all{.cheap = true};
    for (const SourcePtr& part : parts_) all += part->storage();
    return all;
  }

 protected:
  std::vector<SourcePtr> parts_;
};

/// `source`, if it is a view of just this kind. A view looks for its own kind alone, and folds it
/// in so that applying it in a loop does not nest.
template <class Own>
const Own* same_view(const RowSource& source) {
  return typeid(source) == typeid(Own) ? static_cast<const Own*>(&source) : nullptr;
}

/// `parts`, with the parts of any that is an `Own` in its place.
template <class Own>
std::vector<SourcePtr> flattened(const std::vector<SourcePtr>& parts) {
  std::vector<SourcePtr> flat;
  for (const SourcePtr& part : parts) {
    if (const Own* joined = same_view<Own>(*part)) {
      flat.insert(flat.end(), joined->parts().begin(), joined->parts().end());
    } else {
      flat.push_back(part);
    }
  }
  return flat;
}

}  // namespace stoker
