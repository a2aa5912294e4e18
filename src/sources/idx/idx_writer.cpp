#include <algorithm>
#include <optional>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "core/text.hpp"
#include "dataset/pictures.hpp"
#include "io/file.hpp"
#include "io/mapping.hpp"
#include "io/pending_output.hpp"
#include "sources/formats.hpp"
#include "sources/strided_array.hpp"
#include "sources/writing.hpp"
#include "stoker/idx.hpp"

namespace stoker {
namespace {

DType nearest_idx_type(DType dtype) {
  if (std::ranges::find(kIdxTypes, dtype, &IdxType::dtype) != kIdxTypes.end()) return dtype;
  return is_integer(dtype) ? DType::i32 : DType::f32;
}

class IdxOutput {
 public:
  IdxOutput(const Schema& schema, std::string_view field, const std::filesystem::path& path,
            bool overwrite)
      : schema_(schema),
        field_(require_field(schema, field, "write_idx")),
        dtype_(nearest_idx_type(schema[field_].dtype)),
        shape_(schema[field_].shape),
        all_bytes_(field == "label" && schema[field_].dtype == DType::i64),
        output_(path, overwrite),
        file_(File::create(output_.path(), output_.name())) {
    // MNIST's files leave the channel out, and open_idx puts it back.
    if (field == "data" && shape_.size() == 3 && shape_[0] == 1) shape_.erase(shape_.begin());
    file_.write(as_bytes(header(0)));
  }

  void write(const Chunk& chunk) {
    convert_exactly(chunk, schema_, field_, dtype_, buffer_, output_.name());
    for (std::size_t at = 0; all_bytes_ && at < buffer_.size(); at += 4) {
      all_bytes_ = load<std::uint32_t>(&buffer_[at]) <= 0xff;
    }
    swap_bytes(buffer_, dtype_);
    file_.write(buffer_);
  }

  void finish(std::int64_t rows) {
    if (!std::in_range<std::uint32_t>(rows)) {
      throw data_error("cannot write {}: IDX cannot count {} samples. Write npz.", output_.name(),
                       rows);
    }
    if (all_bytes_) narrow_to_bytes();
    file_.seek(0);
    file_.write(as_bytes(header(rows)));
    file_.sync();
  }

  void publish() { output_.publish(); }

 private:
  [[nodiscard]] std::string header(std::int64_t rows) const {
    std::string text = {0, 0, std::ranges::find(kIdxTypes, dtype_, &IdxType::dtype)->code,
                        static_cast<char>(shape_.size() + 1)};
    for (std::size_t axis = 0; axis <= shape_.size(); ++axis) {
      const std::int64_t extent = axis == 0 ? rows : shape_[axis - 1];
      for (int shift = 24; shift >= 0; shift -= 8) text += static_cast<char>(extent >> shift);
    }
    return text;
  }

  // Most readers of label files assume bytes. Whether they suffice is known only at the end.
  void narrow_to_bytes() {
    constexpr std::size_t kPiece = std::size_t{1} << 16;
    const std::size_t start = header(0).size();
    const SharedBytes wide = map_file(file_);
    const std::size_t count = (wide.bytes.size() - start) / 4;
    file_.seek(std::ssize(header(0)));
    for (std::size_t first = 0; first < count; first += kPiece) {
      buffer_.resize(std::min(kPiece, count - first));
      for (std::size_t i = 0; i < buffer_.size(); ++i) {
        buffer_[i] = wide.bytes[start + 4 * (first + i) + 3];
      }
      file_.write(buffer_);
    }
    file_.truncate(static_cast<std::int64_t>(start + count));
    dtype_ = DType::u8;
  }

  const Schema& schema_;
  std::size_t field_;
  DType dtype_;
  Shape shape_;
  bool all_bytes_;
  PendingOutput output_;
  File file_;
  std::vector<std::byte> buffer_;
};

}  // namespace

void write_idx(const Dataset& given, const std::filesystem::path& images,
               const std::filesystem::path& labels, const WriteOptions& options) {
  const Dataset data = of_one_size(given);
  const Schema& schema = data.schema();
  require_data_and_label(schema, "write_idx");
  if (labels.empty() ? find_field(schema, "label").has_value()
                     : real_destination(labels) == real_destination(images)) {
    throw OptionError("write_idx: the labels would be lost. Name a file of their own for them.");
  }
  IdxOutput pictures(schema, "data", images, options.overwrite);
  std::optional<IdxOutput> answers;
  if (!labels.empty()) answers.emplace(schema, "label", labels, options.overwrite);
  const std::int64_t rows = write_chunks(data, options, [&](const Chunk& chunk) {
    pictures.write(chunk);
    if (answers) answers->write(chunk);
  });
  pictures.finish(rows);
  if (answers) {
    answers->finish(rows);
    answers->publish();
  }
  pictures.publish();
}

}  // namespace stoker
