#include <algorithm>

#include "core/messages.hpp"
#include "io/zip_archive.hpp"
#include "sources/formats.hpp"
#include "sources/numpy/npy.hpp"
#include "sources/usual_names.hpp"

namespace stoker {
namespace {

class Archive {
 public:
  explicit Archive(InputFile& file) : name_(file.name()), contents_(file.whole()) {
    for (ZipMember& member : list_zip(contents_.bytes, name_)) {
      if (member.name == "xl/workbook.xml") {
        throw data_error("{} seems to be an Excel workbook. Save the sheet as CSV.", name_);
      }
      if (!member.name.ends_with(".npy")) continue;
      member.name.resize(member.name.size() - 4);
      members_.push_back(std::move(member));
    }
    if (members_.empty()) {
      throw data_error("{} is a zip archive with no npy arrays in it. Unpack it first.", name_);
    }
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all(members_.size());
    std::ranges::transform(members_, all.begin(), &ZipMember::name);
    return all;
  }

  /// Null if there is none.
  [[nodiscard]] const ZipMember* find(std::string_view name) const {
    const auto found = std::ranges::find(members_, name, &ZipMember::name);
    return found != members_.end() ? &*found : nullptr;
  }

  [[nodiscard]] const ZipMember& member(std::string_view name, std::string_view option) const {
    if (const ZipMember* const found = find(name)) return *found;
    throw option_error("{} has no member {} for {}. Its members are {}.", name_, in_quotes(name),
                       Option(option), listing());
  }

  [[nodiscard]] Dataset open(const ZipMember& member, std::string description) const {
    const std::string place = place_of(member);
    BufferedInput input(unpack(member));
    const ArrayLayout layout = peek_npy_header(input, place);
    require_size(member.size, layout.checked_bytes(place), place, layout.summary());
    const bool stored = member.compression == ZipMember::Compression::none;
    const std::size_t room = contents_.bytes.size() - member.offset;
    if (member.size / (stored ? 1 : kMaxDeflateRatio) > room) {
      throw data_error(
          "{} claims {} bytes, which the {} left cannot hold. The file is damaged; copy it again.",
          place, member.size, room);
    }
    const SharedBytes contents = stored
                                     ? stored_member(contents_, member, place)
                                     : unpack_exactly(input, member.size, place, layout.summary());
    return array_dataset(contents, layout, std::move(description));
  }

  /// Nothing if the member is not a numeric array.
  [[nodiscard]] std::optional<ArrayLayout> layout_of(const ZipMember& member) const {
    try {
      BufferedInput input(unpack(member));
      return peek_npy_header(input, place_of(member));
    } catch (const DataError&) {
      return std::nullopt;
    }
  }

  [[nodiscard]] std::string listing() const {
    constexpr std::size_t kMostShown = 24;
    std::vector<std::string> entries(members_.size());
    for (std::size_t i = 0; i < std::min(kMostShown, entries.size()); ++i) {
      const auto layout = layout_of(members_[i]);
      entries[i] = formatted("{} ({})", in_quotes(members_[i].name),
                             layout ? formatted("length {}, {}", layout->rows, layout->summary())
                                    : "no numeric samples");
    }
    return list_of(entries, kMostShown);
  }

 private:
  [[nodiscard]] std::string place_of(const ZipMember& member) const {
    return formatted("{}, member {},", name_, in_quotes(member.name));
  }

  [[nodiscard]] std::unique_ptr<Input> unpack(const ZipMember& member) const {
    if (member.compression == ZipMember::Compression::unsupported) {
      throw data_error(
          "{} is encrypted or compressed in a way that NumPy does not use. Save it with "
          "numpy.savez.",
          place_of(member));
    }
    return unzip(contents_.bytes, member, place_of(member));
  }

  std::string name_;
  SharedBytes contents_;
  std::vector<ZipMember> members_;
};

// NumPy calls arrays that were saved without names arr_0, arr_1 and so on.
const ZipMember* guess_label(const Archive& archive, const ZipMember& data) {
  if (data.name == "arr_0") return archive.find("arr_1");
  const std::optional<std::string> name = usual_label(archive.names(), data.name);
  return name ? archive.find(*name) : nullptr;
}

const ZipMember* guess_data(const Archive& archive, const ZipMember* label) {
  const std::vector<std::string> names = archive.names();
  if (const auto name = usual_data(names, label != nullptr ? label->name : "")) {
    return archive.find(*name);
  }
  // Unnamed arrays beyond a pair could be in any order.
  const ZipMember* const second = archive.find("arr_1");
  const bool is_pair = label != nullptr ? label == second && names.size() <= 3
                                        : second != nullptr && names.size() == 2;
  return is_pair ? archive.find("arr_0") : nullptr;
}

}  // namespace

Dataset read_npz(InputFile file, const NpzOptions& options) {
  if (signature_of(file.head()).format != Format::zip) refuse_format(file, "an npz file");
  const Archive archive(file);
  const bool label_named = options.label && !options.label->empty();
  const ZipMember* label = label_named ? &archive.member(*options.label, "label") : nullptr;
  const ZipMember* data =
      options.data ? &archive.member(*options.data, "data") : guess_data(archive, label);
  if (data == nullptr) {
    throw data_error("{} has the members {}. Choose one with {}, and its labels, if any, with {}.",
                     file.name(), archive.listing(), Option("data"), Option("label"));
  }

  std::string description = formatted("npz {}", file.name());
  if (!options.data) description += guess_line(Option("data"), "data: {}", in_quotes(data->name));
  if (!options.label) {
    label = guess_label(archive, *data);
    description += label != nullptr
                       ? guess_line(Option("label"), "label: {}", in_quotes(label->name))
                       : guess_line(Option("label"), "no label");
  }
  if (!options.data && data->name == "data" && archive.find("categories") != nullptr) {
    description += doubt_line(
        "{} has a member \"categories\" too, which is left out. To read it, open the file again "
        "with it as {}, and rename and zip that.",
        file.name(), Option("data"));
  }
  Dataset features = archive.open(*data, description);
  if (label == nullptr) return features;
  if (!options.label && !archive.layout_of(*label)) {
    throw data_error(
        "{}: {} was taken for the label, but holds no numbers. Save class numbers, or set {} to "
        "none.",
        file.name(), in_quotes(label->name), Option("label"));
  }
  const Dataset labels = archive.open(*label, "");
  if (labels.size() != features.size()) {
    throw data_error(
        "{}: {} has length {}, but {} has {}. Choose members that belong together with {} and {}.",
        file.name(), in_quotes(data->name), features.size(), in_quotes(label->name), labels.size(),
        Option("data"), Option("label"));
  }
  return zip(features, labels);
}

Dataset open_npz(const std::filesystem::path& path, const NpzOptions& options) {
  return read_npz(InputFile(path), options);
}

}  // namespace stoker
