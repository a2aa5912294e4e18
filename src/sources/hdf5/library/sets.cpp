#include "sources/hdf5/sets.hpp"

#include "core/messages.hpp"
#include "sources/hdf5/library/catalog.hpp"
#include "sources/hdf5/library/chunked_source.hpp"
#include "sources/usual_names.hpp"

namespace stoker::hdf5 {
namespace {

struct Choice {
  std::vector<StoredSet> sets;  // the data, then any label
  std::string guesses;
};

// As the catalog spells it.
std::string_view from_root(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of('/'), name.size()));
}

std::string guess_data_set(Catalog& catalog, const std::string& file, std::string_view label) {
  if (catalog.names().empty()) {
    throw data_error("{} has no sets. Check that whatever wrote it finished.", file);
  }
  if (auto name = usual_data(catalog.names(), from_root(label))) return *name;
  throw data_error("{} has the sets {}. Choose one with {}, and its labels, if any, with {}.", file,
                   catalog.listing(), Option("data"), Option("label"));
}

Choice choose_sets(const SharedBytes& contents, const std::string& file,
                   const Hdf5Options& options) {
  Catalog catalog(contents.bytes, file);
  Choice choice;
  std::string label = options.label.value_or("");
  if (!label.empty()) choice.sets.push_back(catalog.examine(label, "label"));
  const std::string data = options.data ? *options.data : guess_data_set(catalog, file, label);
  choice.sets.insert(choice.sets.begin(), catalog.examine(data, "data"));
  if (!options.data) choice.guesses = guess_line(Option("data"), "data: {}", in_quotes(data));
  if (options.label) return choice;

  label = usual_label(catalog.names(), from_root(data)).value_or("");
  choice.guesses += label.empty() ? guess_line(Option("label"), "no label")
                                  : guess_line(Option("label"), "label: {}", in_quotes(label));
  try {
    if (!label.empty()) choice.sets.push_back(catalog.examine(label, "label"));
  } catch (const DataError& error) {
    throw data_error("{} It was taken for the label; to do without, set {} to none.", error,
                     Option("label"));
  }
  return choice;
}

}  // namespace

void require_library(std::string_view /*name*/) {}

ChosenSets open_sets(const SharedBytes& contents, const std::string& name,
                     const Hdf5Options& options, BlockCache& cache) {
  const Choice choice = choose_sets(contents, name, options);
  const StoredSet& data = choice.sets[0];
  const StoredSet* const label = choice.sets.size() > 1 ? &choice.sets[1] : nullptr;
  if (label != nullptr && label->layout.rows != data.layout.rows) {
    throw data_error(
        "{}: {} has length {}, but {} has {}. Samples lie along the first axis. Choose sets that "
        "belong together with {} and {}.",
        name, in_quotes(data.name), data.layout.rows, in_quotes(label->name), label->layout.rows,
        Option("data"), Option("label"));
  }
  const auto open_set = [&](const StoredSet& set) {
    std::string title = formatted("HDF5 {}", name);
    return set.in_place ? array_dataset(contents, set.layout, std::move(title))
                        : chunked_dataset(contents, set, std::move(title), cache);
  };
  ChosenSets chosen{label != nullptr ? zip(open_set(data), open_set(*label)) : open_set(data),
                    {data.name, label != nullptr ? label->name : ""},
                    choice.guesses};
  for (const StoredSet& set : choice.sets) {
    chosen.storage += set.storage;
    chosen.doubts += set.doubt;
    if (!set.filters.empty() && set.chunk[0] > 1) {
      chosen.packed_bytes += set.layout.rows * set.row_bytes();
    }
  }
  return chosen;
}

}  // namespace stoker::hdf5
