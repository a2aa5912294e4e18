#include "sources/hdf5/library/catalog.hpp"

#include <algorithm>

#include "core/fault.hpp"
#include "core/messages.hpp"

namespace stoker::hdf5 {
namespace {

[[noreturn]] void refuse_damaged(std::string_view place, std::string_view cause) {
  throw data_error(
      "{} cannot be read as HDF5: {}. The file is truncated or damaged, or needs a later libhdf5 "
      "than {}.{}. Copy it again, or save it again for this version.",
      place, cause, H5_VERS_MAJOR, H5_VERS_MINOR);
}

}  // namespace

Catalog::Catalog(std::span<const std::byte> contents, std::string name)
    : contents_(contents), name_(std::move(name)), file_(open_file()) {}

Id Catalog::open_file() const try { return open_image(contents_); } catch (const Damage& damage) {
  if (std::string_view(damage.what()).find("open for write") == std::string_view::npos) {
    refuse_damaged(name_, damage.what());
  }
  throw data_error(
      "{} is being written, or its writer did not close it. Wait for that to finish, or run "
      "`h5clear -s` on it.",
      name_);
}

Catalog::Found Catalog::find(const std::string& name) const {
  // A file that libhdf5 opened by itself would be neither mapped nor watched.
  const auto stay = [](const char*, const char*, const char* file, const char*, unsigned*, hid_t,
                       void* other) {
    static_cast<void>(error_of([&] { static_cast<Found*>(other)->other_file = file; }));
    return -1;
  };
  Found found;
  try {
    const Id access(H5Pcreate(H5P_LINK_ACCESS));
    checked(H5Pset_elink_cb(*access, stay, &found));
    found.object.emplace(H5Oopen(*file_, name.c_str(), *access));
  } catch (const Damage& damage) {
    found.damage = damage.what();
  }
  return found;
}

void Catalog::search() {
  struct Link {
    std::string name;
    bool hard;
  };
  using Links = std::vector<Link>;
  const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* all) {
    Links& links = *static_cast<Links*>(all);
    if (links.size() == kMostLinks ||
        std::ranges::count(std::string_view(name), '/') > kMostLevels) {
      return 1;
    }
    return error_of([&] { links.push_back({name, link->type == H5L_TYPE_HARD}); }) ? -1 : 0;
  };
  if (names_) return;
  Links links;
  try {
    complete_ = checked(H5Lvisit(*file_, H5_INDEX_NAME, H5_ITER_NATIVE, add, &links)) == 0;
  } catch (const Damage& damage) {
    refuse_damaged(name_, damage.what());
  }
  std::vector<std::string>& names = names_.emplace();
  for (Link& link : links) {
    // One that cannot be opened stays, lest a damaged set of labels be taken for none.
    const Found found = find(link.name);
    if (found.is_set() || found.other_file || (link.hard && !found.object)) {
      names.push_back(std::move(link.name));
    }
  }
  std::ranges::sort(names);
}

const std::vector<std::string>& Catalog::names() {
  search();
  if (complete_) return *names_;
  throw data_error(
      "{} has more than {} sets and groups, or more than {} levels of them, which is the limit for "
      "guessing. Name the sets with both {} and {}.",
      name_, kMostLinks, kMostLevels, Option("data"), Option("label"));
}

std::string Catalog::listing() {
  constexpr std::size_t kMostShown = 24;
  search();
  std::vector<std::string> entries(names_->size());
  for (std::size_t i = 0; i < std::min(kMostShown, entries.size()); ++i) {
    const Found found = find((*names_)[i]);
    std::string summary = found.other_file ? "in another file" : "unreadable";
    if (found.object) static_cast<void>(error_of([&] { summary = summary_of(**found.object); }));
    entries[i] = formatted("{} ({})", in_quotes((*names_)[i]), summary);
  }
  return entries.empty() ? "none" : list_of(entries, kMostShown) + (complete_ ? "" : ", at least");
}

StoredSet Catalog::examine(const std::string& name, std::string_view option) {
  const std::string place = formatted("{}, set {},", name_, in_quotes(name));
  const Found found = find(name);
  if (found.other_file) {
    throw data_error("{} is a link into another file, {}. Open that one.", place,
                     quoted_path(*found.other_file));
  }
  if (!found.is_set()) {
    search();
    if (std::ranges::binary_search(*names_, name)) refuse_damaged(place, found.damage);
    throw option_error("{} has no set {} for {}{}. Its sets are {}.", name_, in_quotes(name),
                       Option(option), found.object ? ", only a group or type of that name" : "",
                       listing());
  }
  try {
    return examine_set(**found.object, name, place, contents_.size());
  } catch (const Damage& damage) {
    refuse_damaged(place, damage.what());
  }
}

}  // namespace stoker::hdf5
