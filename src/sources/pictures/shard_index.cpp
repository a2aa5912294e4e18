#include "sources/pictures/shard_index.hpp"

#include <algorithm>

#include "core/messages.hpp"
#include "core/text.hpp"
#include "io/tar_archive.hpp"
#include "sources/formats.hpp"

namespace stoker {
namespace {

// `wanted` has extensions with semicolons between.
bool is_wanted(const std::string& extension, std::string_view wanted) {
  return (';' + lower_case(wanted) + ';').find(';' + extension + ';') != std::string::npos;
}

// Where the extension starts: at the first dot of the last component. 0 for what is no sample's.
std::size_t extension_start(std::string_view name) {
  const std::size_t last = name.rfind('/') + 1;
  const std::size_t dot = name.find('.', last);
  if (name.starts_with("./")) name.remove_prefix(2);
  const std::string_view first = name.substr(0, name.find('/'));
  const bool is_meta = first == "__MACOSX" || (first.starts_with("__") && first.ends_with("__"));
  return is_meta || dot == last || dot == std::string_view::npos ? 0 : dot + 1;
}

class ShardIndexer {
 public:
  ShardIndexer(ShardIndex& index, const TarOptions& options)
      : index_(index), data_(options.data), label_(options.label.value_or("cls")) {}

  void add(const TarMember& member) {
    constexpr std::size_t kMostExtensions = 16;
    const std::size_t start = extension_start(member.name);
    if (start == 0) return void(++index_.left_out);
    if (member.name.substr(0, start) != key_) {
      finish();
      key_ = member.name.substr(0, start);
    }
    ++members_;
    const std::string extension = lower_case(member.name.substr(start));
    if (index_.extensions.size() < kMostExtensions) index_.extensions.insert(extension);
    const bool is_label = !label_.empty() && is_wanted(extension, label_);
    if (!is_label && !(data_ ? is_wanted(extension, *data_) : has_picture_ending(member.name))) {
      return;
    }
    if (!member.is_plain) {
      throw data_error(
          "{}, member {} is a link or has holes, so it has no bytes of its own. Pack the shard "
          "with --dereference and --hard-dereference, and without --sparse.",
          index_.name, in_quotes(member.name, 200));
    }
    ShardIndex::Bytes& own = is_label ? entry_.label : entry_.data;
    if (own.data() != nullptr) {
      throw option_error(
          "{}: both {} and another member of its sample could be the {}. Set {} to one extension, "
          "which is all after the first dot; or if it is no WebDataset, unpack it first.",
          index_.name, in_quotes(member.name, 200), is_label ? "label" : "data",
          Option(is_label ? "label" : "data"));
    }
    own = member.bytes;
    if (!is_label || name_.empty()) name_ = member.name;
  }

  void finish() {
    constexpr std::size_t kLongestNumber = 64;
    if (name_.empty()) {
      index_.left_out += members_;
    } else {
      const auto number =
          entry_.label.size() <= kLongestNumber ? parse_label(as_text(entry_.label)) : std::nullopt;
      index_.entries.push_back({index_.names.add(name_), entry_.data, entry_.label, number});
    }
    name_.clear();
    entry_ = {};
    members_ = 0;
  }

 private:
  ShardIndex& index_;
  const std::optional<std::string>& data_;
  std::string label_;

  // Of the sample so far.
  std::string key_;
  std::string name_;
  ShardIndex::Entry entry_{};
  std::int64_t members_ = 0;
};

}  // namespace

ShardIndex index_shard(InputFile file, const TarOptions& options) {
  constexpr std::size_t kTarBlock = 512;
  const Format format = signature_of(file.head()).format;
  // The oldest tar files have no signature, and one with no members has only zeros.
  if (format != Format::tar && format != Format::unknown) refuse_format(file, "a tar archive");
  ShardIndex index;
  index.name = file.name();
  index.contents = file.whole();
  const ShardIndex::Bytes bytes = index.contents.bytes;
  ShardIndexer indexer(index, options);
  for_each_tar_member(bytes, index.name, [&](const TarMember& member) { indexer.add(member); });
  indexer.finish();
  const std::string_view last = as_text(bytes.last(std::min(kTarBlock, bytes.size())));
  index.has_end = last.find_first_not_of('\0') == std::string_view::npos;
  return index;
}

}  // namespace stoker
