#include "core/gather.hpp"
#include "core/messages.hpp"
#include "core/text.hpp"
#include "dataset/internals.hpp"
#include "image/picture_files.hpp"
#include "sources/lmdb/record_index.hpp"

namespace stoker {
namespace {

class LmdbSource final : public RandomAccessSource {
 public:
  LmdbSource(const std::filesystem::path& path, const LmdbOptions& options)
      : RandomAccessSource({}, 0),
        pages_(path),
        index_(index_records(pages_, options)),
        has_decoder_(options.decoder) {
    schema_ = index_.format.schema;
    size_ = std::ssize(index_.entries);
    has_pictures_ = index_.format.decodes_pictures && is_variable(schema_[0]);
    check_schema(schema_, has_pictures_);
    if (has_pictures_) {
      pictures_.emplace(
          PictureOptions{.pixels = options.pixels.value_or(Pixels::rgb), .bgr = options.bgr},
          [this](std::int64_t row) { return origin(row); });
      schema_[0] = pictures_->settle("data", *size_, [this](std::int64_t row) {
        return load<PictureRef>(read_one(row).columns().at(0, 0));
      });
    }
    // Shows at once whether the first record really is what it seems.
    if (!options.decoder) static_cast<void>(read_one(0));
  }

  Storage storage() const override {
    return {.bytes = pages_.contents().file_bytes(),
            .cheap = static_cast<bool>(index_.format.find_in_place),
            .scratch_bytes = pictures_ ? kUsualPictureBytes : 0,
            .may_vary = has_decoder_};
  }

  void locate(RowNumbers rows, Extents& out) const override {
    const SharedBytes& contents = pages_.contents();
    for (const std::int64_t row : rows) {
      const Entry& entry = index_.entries[row];
      const std::size_t offset = entry.bytes - contents.bytes.data();
      contents.locate(
          offset, offset + (entry.is_sample() ? size_of(schema_[0]) : entry.value().size()), out);
      const std::size_t key_offset = index_.keys[row] >> 16;
      if (has_decoder_) contents.locate(key_offset, key_offset + 1, out);
    }
  }

  std::string origin(std::int64_t row) const override {
    pages_.contents().file->require_unchanged();
    return place_of_record(pages_, row, key_of(row));
  }

  std::string describe() const override {
    return formatted("LMDB {}\n  records: {}{}", pages_.name(), index_.format.name, index_.notes);
  }

  void read(RowNumbers rows, RowRefs out) const override {
    out.watch(pages_.contents().file);
    const std::byte** const data = out[0].bytes;
    const std::byte** const labels = out[out.fields() - 1].bytes;
    const Entry* const entries = index_.entries.data();
    for (const std::int64_t row : rows) __builtin_prefetch(entries + row);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (const Entry& entry = entries[rows[i]]; entry.is_sample()) {
        data[i] = entry.bytes;
        labels[i] = reinterpret_cast<const std::byte*>(&entry.number);
        continue;
      }
      if (i + 1 < rows.size()) __builtin_prefetch(index_.entries[rows[i + 1]].bytes);
      decode(rows[i], out.from_row(i));
    }
  }

 private:
  using Entry = RecordIndex::Entry;

  [[nodiscard]] RowBuffer read_one(std::int64_t row) const {
    RowBuffer buffer(schema_, 1);
    Scratch scratch;
    read_packed(*open({}), row, 1, buffer.columns(), scratch);
    return buffer;
  }

  [[nodiscard]] std::string_view key_of(std::int64_t row) const {
    return as_text(
        pages_.contents().bytes.subspan(index_.keys[row] >> 16, index_.keys[row] & 0xffff));
  }

  void decode(std::int64_t row, const RowRefs& to) const {
    const Entry& entry = index_.entries[row];
    try {
      if (entry.number >= Entry::kValueOnOwnPages) pages_.check_own_pages(entry.bytes);
      index_.format.decode(key_of(row), entry.value(), to);
      if (pictures_) {  // the format knows only the file
        store(to[0].claim(0), PictureRef{&*pictures_, row, load<PictureRef>(to[0].bytes[0]).file});
      }
    } catch (const DataError& error) {
      to.fail(0, blames_the_row(error) ? Fault::bad_row(error) : Fault::caught());
    } catch (...) {
      to.fail(0, Fault::failure(std::current_exception()));
    }
    if (Fault* const fault = to.fault(0); fault != nullptr && fault->is_bad_row()) {
      fault->cause = data_error("{}: {}", place_of_record(pages_, row, key_of(row)), *fault->cause);
    }
  }

  Pages pages_;
  RecordIndex index_;
  bool has_decoder_;
  std::optional<PictureFiles> pictures_;  // if they keep their sizes
};

}  // namespace

Dataset open_lmdb(const std::filesystem::path& path, const LmdbOptions& options) {
  if (options.schema.empty() == static_cast<bool>(options.decoder)) {
    throw option_error("open_lmdb: {} and {} go together. Set both or neither.", Option("decoder"),
                       Option("schema"));
  }
  if (options.pixels && !options.shape.empty()) {
    throw option_error("open_lmdb: {} keeps the sizes of pictures, and {} changes them. Set one.",
                       Option("pixels"), Option("shape"));
  }
  return make_dataset<LmdbSource>(path, options);
}

}  // namespace stoker
