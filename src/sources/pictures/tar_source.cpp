#include <algorithm>
#include <atomic>
#include <thread>

#include "core/machine.hpp"
#include "core/messages.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "dataset/internals.hpp"
#include "image/picture_files.hpp"
#include "sources/formats.hpp"
#include "sources/pictures/shard_index.hpp"
#include "sources/shard_names.hpp"

namespace stoker {
namespace {

class TarSource final : public RandomAccessSource {
 public:
  TarSource(const std::string& name, std::vector<ShardIndex> shards, const TarOptions& options)
      : RandomAccessSource({}, 0),
        shards_(std::move(shards)),
        description_("tar shards " + name),
        classes_(options.pictures.classes),
        data_(options.pictures, [this](std::int64_t row) { return origin(row); }),
        masks_({.pixels = Pixels::stored, .exif_orientation = options.pictures.exif_orientation},
               [this](std::int64_t row) { return "the label of " + origin(row); }) {
    for (const ShardIndex& shard : shards_) {
      starts_.push_back(*size_);
      *size_ += std::ssize(shard.entries);
    }
    has_pictures_ = true;
    if (first_with(&Entry::data) == nullptr) {
      refuse_members("data", options.data.value_or("pictures"));
    }
    schema_ = {settle(data_, "data", &Entry::data)};
    if (const Entry* const labelled = first_with(&Entry::label)) {
      has_masks_ = !picture_kind(as_text(labelled->label)).empty();
      schema_.push_back(has_masks_ ? settle(masks_, "label", &Entry::label)
                                   : Field{"label", DType::i64, {}});
    } else if (!options.label.value_or("").empty() || !classes_.empty()) {
      refuse_members("label", options.label.value_or("cls"));
    }
    add_notes(name, options);
  }

  std::string describe() const override { return description_; }
  std::vector<std::string> class_names() const override { return classes_; }

  Storage storage() const override {
    Storage all{.files = shards_.size(), .scratch_bytes = kUsualPictureBytes};
    for (const ShardIndex& shard : shards_) all.bytes += shard.contents.file_bytes();
    return all;
  }

  std::string origin(std::int64_t row) const override {
    const auto [shard, entry] = find(row);
    return formatted("{}, member {}", shard.name, in_quotes(shard.names.at(entry.name), 200));
  }

  void locate(RowNumbers rows, Extents& out) const override {
    for (const std::int64_t row : rows) {
      const auto [shard, entry] = find(row);
      for (const Bytes member : {entry.data, has_masks_ ? entry.label : Bytes()}) {
        if (member.empty()) continue;
        const std::size_t offset = member.data() - shard.contents.bytes.data();
        shard.contents.locate(offset, offset + member.size(), out);
      }
    }
  }

  void read(RowNumbers rows, RowRefs out) const override {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto [shard, entry] = find(rows[i]);
      out.watch(shard.contents.file);
      store(out[0].claim(i), PictureRef{&data_, rows[i], entry.data});
      if (has_masks_) {
        store(out[1].claim(i), PictureRef{&masks_, rows[i], entry.label});
      } else if (out.fields() > 1) {
        store(out[1].claim(i), entry.number.value_or(0));
      }
      if (const auto objection = objection_to_entry(entry)) {
        out.fail(i, Fault::bad_row(data_error("{}: {}", origin(rows[i]), *objection)));
      }
    }
  }

 private:
  using Entry = ShardIndex::Entry;
  using Bytes = ShardIndex::Bytes;
  using Member = Bytes Entry::*;

  [[nodiscard]] std::pair<const ShardIndex&, const Entry&> find(std::int64_t row) const {
    const std::size_t shard = std::ranges::upper_bound(starts_, row) - starts_.begin() - 1;
    return {shards_[shard], shards_[shard].entries[row - starts_[shard]]};
  }

  [[nodiscard]] const Entry* first_with(Member member) const {
    for (const ShardIndex& shard : shards_) {
      for (const Entry& entry : shard.entries) {
        if ((entry.*member).data() != nullptr) return &entry;
      }
    }
    return nullptr;
  }

  Field settle(PictureFiles& files, const char* field, Member member) const {
    return files.settle(field, *size_, [&](std::int64_t row) {
      return PictureRef{&files, row, find(row).second.*member};
    });
  }

  [[nodiscard]] std::optional<std::string> objection_to_entry(const Entry& entry) const {
    const bool labelled = schema_.size() > 1;
    if (entry.data.data() == nullptr || (labelled && entry.label.data() == nullptr)) {
      return formatted(
          "the sample has no {}. Its members must be neighbours, so pack with `tar --sort=name`.",
          entry.data.data() == nullptr ? "data" : "label");
    }
    if (!labelled || has_masks_ || entry.number) return std::nullopt;
    return formatted("the label is {}, which is no integer. Mend it, or set {} to another member.",
                     in_quotes(as_text(entry.label)), Option("label"));
  }

  [[noreturn]] void refuse_members(const char* option, const std::string& wanted) const {
    const std::set<std::string>& found = shards_[0].extensions;
    if (found.empty()) throw data_error("{} has no samples. Check the path.", shards_[0].name);
    throw option_error(
        "{} has no members that are {}. Set {} to one of {}; or if it is no WebDataset, unpack it "
        "first.",
        description_, in_quotes(wanted), Option(option), quoted_list({found.begin(), found.end()}));
  }

  void add_notes(const std::string& name, const TarOptions& options) {
    description_ += formatted("\n  shards: {}", shards_.size());
    if (!options.label) {
      description_ += guess_line(Option("label"), "label: {}", schema_.size() > 1 ? "cls" : "none");
    }
    std::int64_t left_out = 0;
    for (const ShardIndex& shard : shards_) left_out += shard.left_out;
    if (left_out > 0) {
      description_ += formatted("\n  members left out as hidden or of no sample: {}", left_out);
    }
    const auto folder_of = [&](std::int64_t row) {
      const auto [shard, entry] = find(row);
      const std::string_view member = shard.names.at(entry.name);
      return member.substr(0, member.rfind('/') + 1);
    };
    if (!options.label && schema_.size() == 1 && folder_of(0) != folder_of(*size_ - 1)) {
      description_ += doubt_line(
          "{}: its folders are not read as classes. If they are, unpack it; else set {} to none.",
          name, Option("label"));
    }
    const auto cut = std::ranges::find(shards_, false, &ShardIndex::has_end);
    if (cut != shards_.end()) {
      description_ += doubt_line(
          "{}: {} lacks the zeros that end a tar archive, so it may be cut short. Copy it again.",
          name, cut->name);
    }
  }

  std::vector<ShardIndex> shards_;
  std::vector<std::int64_t> starts_;
  std::string description_;
  std::vector<std::string> classes_;
  PictureFiles data_;
  PictureFiles masks_;
  bool has_masks_ = false;
};

}  // namespace

Dataset read_tar(InputFile file, const TarOptions& options) {
  const std::string name = file.name();
  require_no_root(options.pictures, name);
  std::vector<ShardIndex> shards(1);
  shards[0] = index_shard(std::move(file), options);
  return make_dataset<TarSource>(name, std::move(shards), options);
}

Dataset open_tar(const std::filesystem::path& path, const TarOptions& options) {
  require_no_root(options.pictures, quoted_path(path));
  std::error_code ignored;
  const std::vector<std::string> paths = std::filesystem::is_directory(path, ignored)
                                             ? shards_in(path)
                                         : is_shard_pattern(path) ? expand_braces(path)
                                                                  : std::vector{path.native()};
  if (paths.empty()) throw data_error("{} holds no tar files. Check the path.", quoted_path(path));
  std::vector<ShardIndex> shards(paths.size());
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<std::int64_t> done = 0;
  const Progress& progress = options.pictures.progress;
  parallel_for(paths.size(), usable_cores(), [&](std::size_t i) {
    shards[i] = index_shard(InputFile(paths[i]), options);
    const std::int64_t count = ++done;
    if (progress && std::this_thread::get_id() == caller && count < std::ssize(paths)) {
      progress(count, std::ssize(paths));
    }
  });
  if (progress) progress(std::ssize(paths), std::ssize(paths));
  return make_dataset<TarSource>(quoted_path(path), std::move(shards), options);
}

}  // namespace stoker
