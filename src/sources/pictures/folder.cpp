// Finds the pictures in a folder, in the order of torchvision's ImageFolder.
#include <algorithm>
#include <array>
#include <set>

#include "core/messages.hpp"
#include "core/text.hpp"
#include "image/decode.hpp"
#include "sources/pictures/listing.hpp"

namespace stoker {
namespace {

namespace fs = std::filesystem;

bool is_hidden(std::string_view name) { return name.starts_with('.') || name == "__MACOSX"; }

// Only a file with no telling name is opened, since a million would take long.
bool holds_a_picture(const fs::directory_entry& entry, std::string_view name) {
  constexpr auto kNotes = std::to_array<std::string_view>({".txt", ".json", ".xml", ".csv"});
  std::error_code ignored;
  // A link that leads nowhere stays, so that reading it says so.
  if (has_picture_ending(name)) return entry.is_regular_file(ignored) || !entry.exists(ignored);
  const auto ends_name = [&](std::string_view ending) { return name.ends_with(ending); };
  if (std::ranges::any_of(kNotes, ends_name) || !entry.is_regular_file(ignored)) return false;
  std::array<std::byte, 32> head;
  const std::size_t count = File::open(entry.path()).read(head);
  return !picture_kind(as_text({head.data(), count})).empty();
}

class FolderLister {
 public:
  FolderLister(const fs::path& folder, const PictureOptions& options)
      : options_(options), name_(quoted_path(folder)) {
    listing_.root = folder;
  }

  Listing list() && {
    std::set<std::string> folders;
    add_files("", 0, folders);
    const std::size_t loose = listing_.entries.size();
    listing_.classes = options_.classes;
    if (options_.classes.empty()) listing_.classes.assign(folders.begin(), folders.end());
    std::vector<std::string> empty;
    for (std::int64_t number = 0; const std::string& folder : folders) {
      const std::size_t before = listing_.entries.size();
      add_class(folder, number++);
      const auto own = std::span(listing_.entries).subspan(before);
      if (own.empty()) empty.push_back(folder);
      if (own.empty() || options_.classes.empty()) continue;
      const std::int64_t label = number_of_class(options_.classes, folder, name_);
      for (Listing::Entry& entry : own) entry.label = label;
    }
    if (options_.progress) options_.progress(seen_, seen_);

    listing_.has_labels = listing_.entries.size() > loose;
    listing_.description =
        formatted("{} of pictures {}", listing_.has_labels ? "class folders" : "folder", name_);
    if (left_out_ > 0) {
      listing_.description += formatted("\n  left out as hidden or no pictures: {}, such as {}",
                                        left_out_, in_quotes(first_left_out_, 200));
    }
    if (listing_.has_labels) {
      listing_.entries.erase(listing_.entries.begin(),
                             listing_.entries.begin() + static_cast<std::ptrdiff_t>(loose));
      add_doubts(loose, empty);
    } else {
      listing_.classes.clear();
    }
    return std::move(listing_);
  }

 private:
  // A folder sorts after its parent, so taking the least each time gives all in order.
  void add_class(const std::string& folder, std::int64_t label) {
    std::set<std::string> waiting{folder};
    while (!waiting.empty()) add_files(waiting.extract(waiting.begin()).value(), label, waiting);
  }

  void add_files(const std::string& folder, std::int64_t label, std::set<std::string>& folders) {
    constexpr std::int64_t kFilesBetweenReports = 4096;
    const std::string prefix = folder.empty() ? "" : folder + '/';
    std::vector<std::size_t> files;
    std::error_code error;
    for (fs::directory_iterator next(listing_.root / folder, error);
         next != fs::directory_iterator(); next.increment(error)) {
      const std::string_view path = next->path().native();
      const std::string_view name = path.substr(path.rfind('/') + 1);
      std::string relative = prefix;
      relative += name;
      std::error_code ignored;
      const bool is_folder = next->is_directory(ignored);
      if (is_hidden(name) || (is_folder ? leads_back(*next) : !holds_a_picture(*next, name))) {
        leave_out(relative, is_folder && folder.empty());
      } else if (is_folder) {
        folders.insert(std::move(relative));
      } else {
        files.push_back(listing_.names.add(relative));
      }
      if (++seen_ % kFilesBetweenReports == 0 && options_.progress) options_.progress(seen_, 0);
    }
    if (error) throw_system_error("list", quoted_path(listing_.root / folder), error.value());
    listing_.names.sort(files, prefix.size());
    for (const std::size_t file : files) listing_.entries.push_back({file, label});
  }

  // Whether it is a link to a folder on the way to it.
  [[nodiscard]] bool leads_back(const fs::directory_entry& entry) const {
    std::error_code ignored;
    if (!entry.is_symlink(ignored)) return false;
    for (fs::path above = entry.path(); above.native().size() > listing_.root.native().size();) {
      above = above.parent_path();
      if (fs::equivalent(above, entry.path(), ignored)) return true;
    }
    return false;
  }

  void leave_out(const std::string& name, bool could_be_a_class) {
    if (left_out_++ == 0 || name < first_left_out_) first_left_out_ = name;
    if (could_be_a_class) hidden_class_ = name;
  }

  void add_doubts(std::size_t loose, const std::vector<std::string>& empty) {
    if (loose > listing_.entries.size()) {
      throw data_error(
          "{} has {} pictures of its own and only {} in its folders, which would be the classes. "
          "Move the folders away, or the pictures into them.",
          name_, loose, listing_.entries.size());
    }
    std::string& text = listing_.description;
    if (loose > 0) {
      text += doubt_line(
          "{}: {} pictures lie beside the class folders, and are left out. Move them "
          "into one, or move the folders away.",
          name_, loose);
    }
    if (!options_.classes.empty()) return;
    if (!empty.empty()) {
      text += doubt_line(
          "{}: the folders {} have no pictures, but count as classes. Remove them, or "
          "give {}.",
          name_, quoted_list(empty), Option("classes"));
    }
    if (!hidden_class_.empty()) {
      text += formatted("\n  {} is no class, though torchvision would number it",
                        in_quotes(hidden_class_));
    }
    const auto has = [&](const char* name) {
      return std::ranges::count(listing_.classes, name) > 0;
    };
    if ((has("train") && (has("test") || has("val") || has("valid") || has("validation"))) ||
        (has("images") && (has("masks") || has("labels") || has("annotations")))) {
      text += doubt_line(
          "{}: {} are taken for classes. If they are parts of the data, open one of "
          "them; else give {}.",
          name_, quoted_list(listing_.classes), Option("classes"));
    }
  }

  const PictureOptions& options_;
  std::string name_;
  Listing listing_;
  std::int64_t seen_ = 0;
  std::int64_t left_out_ = 0;
  std::string first_left_out_;
  std::string hidden_class_;
};

}  // namespace

Listing list_folder(const fs::path& folder, const PictureOptions& options) {
  require_no_root(options, quoted_path(folder));
  return FolderLister(folder, options).list();
}

}  // namespace stoker
