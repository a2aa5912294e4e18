#include <algorithm>
#include <array>

#include "core/messages.hpp"
#include "io/zip_archive.hpp"
#include "sources/formats.hpp"
#include "sources/numpy/npy.hpp"

namespace stoker {
namespace {

// The usual names of features and their labels, in lower case. Earlier pairs win.
constexpr auto kPairs = std::to_array<std::array<std::string_view, 2>>({{"data", "label"},
                                                                        {"data", "target"},
                                                                        {"x", "y"},
                                                                        {"image", "label"},
                                                                        {"feature", "label"},
                                                                        {"feature", "target"},
                                                                        {"input", "target"},
                                                                        {"input", "label"},
                                                                        {"arr_0", "arr_1"}});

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

  [[nodiscard]] const std::vector<ZipMember>& members() const { return members_; }

  [[nodiscard]] const ZipMember& member(std::string_view name, std::string_view option) const {
    const auto found = std::ranges::find(members_, name, &ZipMember::name);
    if (found != members_.end()) return *found;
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

// A member's name as `stem` with something around it: "X_train" is "x" with "*_train".
std::optional<std::string> pattern_of(const ZipMember& member, std::string_view stem) {
  const std::string name = lower_case(member.name);
  const std::size_t at = name.starts_with(stem) ? 0 : name.rfind(formatted("_{}", stem)) + 1;
  if (name.compare(at, stem.size(), stem) != 0) return std::nullopt;
  std::string_view after = std::string_view(name).substr(at + stem.size());
  if (after.starts_with('s')) after.remove_prefix(1);
  if (!after.empty() && !after.starts_with('_')) return std::nullopt;
  return formatted("{}*{}", name.substr(0, at), after);
}

const ZipMember* find_named(const Archive& archive, std::string_view stem,
                            std::string_view pattern) {
  const auto found = std::ranges::find_if(archive.members(), [&](const ZipMember& member) {
    return pattern_of(member, stem) == pattern;
  });
  return found == archive.members().end() ? nullptr : &*found;
}

const ZipMember* usual_label_for(const Archive& archive, const ZipMember& data) {
  for (const auto& [features, labels] : kPairs) {
    const std::optional<std::string> pattern = pattern_of(data, features);
    const ZipMember* label = pattern ? find_named(archive, labels, *pattern) : nullptr;
    if (label != nullptr) return label;
  }
  return nullptr;
}

const ZipMember* guess_data(const Archive& archive, const ZipMember* label) {
  std::vector<const ZipMember*> others;
  for (const ZipMember& member : archive.members()) {
    if (&member != label) others.push_back(&member);
  }
  if (others.size() == 1) return others[0];
  for (const std::string_view pattern : {"*", "*_train", "train_*", "*_test", "test_*"}) {
    for (const auto& pair : kPairs) {
      const ZipMember* data = find_named(archive, pair[0], pattern);
      // Unnamed arrays beyond a pair could be in any order.
      if (data == nullptr || data == label || (pair[0] == "arr_0" && others.size() > 2)) continue;
      const ZipMember* usual = usual_label_for(archive, *data);
      if (usual != nullptr && (label == nullptr || usual == label)) return data;
    }
  }
  return nullptr;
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
    label = usual_label_for(archive, *data);
    description += label != nullptr
                       ? guess_line(Option("label"), "label: {}", in_quotes(label->name))
                       : guess_line(Option("label"), "no label");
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
