#pragma once

#include <memory>
#include <optional>
#include <string>

#include "dataset/internals.hpp"
#include "sources/tables/row_decoder.hpp"

namespace stoker::tables {

/// What decoded and streamed tables say about themselves.
template <class Base>
class TableSource : public Base {
 public:
  TableSource(std::shared_ptr<const RowDecoder> decoder, std::optional<std::int64_t> size,
              std::string description)
      : Base(decoder->schema(), size),
        decoder_(std::move(decoder)),
        description_(std::move(description)) {
    this->has_pictures_ = std::ranges::any_of(this->schema(), is_picture_field);
  }

  std::string describe() const override { return description_; }
  std::string origin(std::int64_t row) const override { return decoder_->table().origin(row); }
  std::vector<std::string> class_names() const override {
    return decoder_->numbering().class_names;
  }
  Vocabularies vocabularies() const override {
    return names_in(decoder_->numbering().vocabularies);
  }
  std::vector<std::string> column_names(std::size_t field) const override {
    return decoder_->column_names(field);
  }

 protected:
  std::shared_ptr<const RowDecoder> decoder_;

 private:
  std::string description_;
};

/// Decodes all rows now. If they prove to need more than `memory`, or than can be had, it returns
/// nothing and sets `needed` to about how much.
std::optional<Dataset> decode_table(const std::shared_ptr<RowDecoder>& decoder, std::size_t memory,
                                    const Progress& progress, double& needed);

/// `title` is the first line of its description.
Dataset stream_table(std::shared_ptr<const RowDecoder> decoder, const std::string& title);

}  // namespace stoker::tables
