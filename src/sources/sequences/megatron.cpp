// Megatron's indexed data set: bare values in a .bin, and where each sequence lies in an .idx.
#include <algorithm>
#include <array>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "core/sequences.hpp"
#include "core/text.hpp"
#include "dataset/internals.hpp"
#include "sources/sequences/tokens.hpp"
#include "sources/strided_array.hpp"

namespace stoker {
namespace {

constexpr std::size_t kIndexHeaderBytes = 34;
constexpr std::string_view kCopyBoth = "Copy both files again, or run the preprocessing again.";

struct IndexHeader {
  DType dtype;
  std::int64_t sequences;
};

IndexHeader parse_index_header(std::span<const std::byte> index, std::string_view name) {
  using enum DType;
  constexpr std::array kTypes = {u8, i8, i16, i32, i64, f64, f32, u16};
  if (index.size() < kIndexHeaderBytes) {
    throw data_error("{} ends within its header. {}", name, kCopyBoth);
  }
  const auto version = load<std::uint64_t>(&index[9]);
  const auto code = static_cast<std::size_t>(index[17]);
  const auto sequences = load<std::uint64_t>(&index[18]);
  const auto boundaries = load<std::uint64_t>(&index[26]);
  if (version != 1 || code < 1 || code > kTypes.size()) {
    throw data_error(
        "{} has version {} and type code {}, but Megatron writes version 1 and codes 1 to 8. If "
        "the .bin is sound, open it as a bare array, with {}.",
        name, version, code, Option("open_raw"));
  }
  const std::size_t room = index.size() - kIndexHeaderBytes;
  const std::size_t implied = 12 * sequences + 8 * boundaries;
  // A multimodal file has a byte more for each sequence, and nothing else to say so.
  if (sequences > room || boundaries > room || (room != implied && room != implied + sequences)) {
    throw data_error(
        "{} has {} bytes, which are not those of the {} sequences and {} document boundaries that "
        "its header claims. {}",
        name, index.size(), sequences, boundaries, kCopyBoth);
  }
  if (sequences == 0) {
    throw data_error("{} holds no sequences. Check that whatever wrote it finished.", name);
  }
  return {kTypes[code - 1], static_cast<std::int64_t>(sequences)};
}

// Entries are checked as they are used, so that opening takes no time.
class Megatron final : public RandomAccessSource {
 public:
  Megatron(const IndexHeader& header, SharedBytes index, SharedBytes values, std::string name,
           std::string values_name)
      : RandomAccessSource({{"data", header.dtype, {kVariable}}}, header.sequences),
        index_(std::move(index)),
        values_(std::move(values)),
        width_(size_of(header.dtype)),
        name_(std::move(name)),
        values_name_(std::move(values_name)) {
    const Entry last = entry(header.sequences - 1);
    if (entry(0).start == 0 && last.end == values_.bytes.size() && is_sound(header.sequences - 1)) {
      return;
    }
    throw data_error("{} has {} bytes, but {} puts its {} values at the bytes [{}, {}). {}",
                     values_name_, values_.bytes.size(), name_, header.dtype, entry(0).start,
                     last.end, kCopyBoth);
  }

  std::string describe() const override { return formatted("Megatron tokens {}", name_); }
  std::string origin(std::int64_t row) const override {
    return formatted("{}, sequence {}", name_, row);
  }
  Storage storage() const override { return {values_.file_bytes(), true}; }

  // Unlike other sources it has to read for this, but only the index.
  void locate(RowNumbers rows, Extents& out) const override {
    if (index_.file != nullptr) index_.file->require_whole();
    for (const std::int64_t row : rows) {
      const auto [start, end] = entry(row);
      if (is_sound(row) && end > start) values_.locate(start, end, out);
    }
  }

  SourcePtr items(std::int64_t begin, std::int64_t end) const override {
    if (begin == end) return nullptr;
    if (index_.file != nullptr) index_.file->require_whole();
    // Megatron's writer leaves no gaps. One that does would show in some of these.
    constexpr std::int64_t kChecked = 256;
    for (std::int64_t row = begin; row < end; row += divide_up(end - begin, kChecked)) {
      if (!is_sound(row)) return nullptr;
    }
    if (!is_sound(end - 1) || entry(begin).start >= entry(end - 1).end) return nullptr;
    const auto item_at = [&](std::size_t byte) { return static_cast<std::int64_t>(byte / width_); };
    const Dataset all =
        array_dataset(values_, {schema_[0].dtype, item_at(values_.bytes.size())}, describe());
    if (end - begin == size_) return source_of(all);
    return source_of(all.slice(item_at(entry(begin).start), item_at(entry(end - 1).end)));
  }

  void read(RowNumbers rows, RowRefs out) const override {
    out.watch(index_.file);
    out.watch(values_.file);
    for (const std::int64_t row : rows) {
      __builtin_prefetch(length_at(row));
      __builtin_prefetch(start_at(row));
    }
    const FieldRefs refs = out[0];
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto [start, end] = entry(rows[i]);
      if (is_sound(rows[i])) {
        store(refs.claim(i),
              SequenceRef{values_.bytes.data() + start, load<std::int32_t>(length_at(rows[i]))});
        continue;
      }
      out.fail(i, Fault::bad_row(data_error(
                      "{}: the index gives it the bytes [{}, {}) of {}, which are out of the file "
                      "or out of step with the next sequence. {}",
                      origin(rows[i]), start, end, values_name_, kCopyBoth)));
    }
  }

 private:
  struct Entry {
    std::uint64_t start;
    std::uint64_t end;
  };

  [[nodiscard]] const std::byte* length_at(std::int64_t row) const {
    return index_.bytes.data() + kIndexHeaderBytes + 4 * row;
  }
  [[nodiscard]] const std::byte* start_at(std::int64_t row) const {
    return length_at(*size_) + 8 * row;
  }
  [[nodiscard]] Entry entry(std::int64_t row) const {
    const auto start = load<std::uint64_t>(start_at(row));
    return {start, start + load<std::int32_t>(length_at(row)) * width_};
  }
  [[nodiscard]] bool is_sound(std::int64_t row) const {
    const auto [start, end] = entry(row);
    return start <= end && end <= values_.bytes.size() && (start & (width_ - 1)) == 0 &&
           (row + 1 == *size_ || end == load<std::uint64_t>(start_at(row + 1)));
  }

  SharedBytes index_;
  SharedBytes values_;
  std::uint64_t width_;
  std::string name_;
  std::string values_name_;
};

bool is_megatron_index(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::array<std::byte, kMegatronMagic.size()> head{};
  return File::open(path).read(head) == head.size() && as_text(head) == kMegatronMagic;
}

}  // namespace

std::filesystem::path megatron_index_or(const std::filesystem::path& path) {
  std::filesystem::path index = path;
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
    index += ".idx";
  } else if (path.extension() == ".bin") {
    index.replace_extension(".idx");
  }
  return index != path && is_megatron_index(index) ? index : path;
}

Dataset megatron_dataset(SharedBytes index, SharedBytes values, std::string name,
                         std::string values_name) {
  const IndexHeader header = parse_index_header(index.bytes, name);
  return make_dataset<Megatron>(header, std::move(index), std::move(values), std::move(name),
                                std::move(values_name));
}

Dataset read_megatron(InputFile index) {
  std::filesystem::path path = index.file().path();
  if (std::error_code ignored; !index.is_plain() || !std::filesystem::is_regular_file(
                                                        path.replace_extension(".bin"), ignored)) {
    throw data_error(
        "{} is Megatron's index, but its values are not beside it. Put NAME.idx and NAME.bin in "
        "one folder, both unpacked.",
        index.name());
  }
  const File values = File::open(path);
  return megatron_dataset(index.whole(), map_file(values), index.name(), values.name());
}

}  // namespace stoker
