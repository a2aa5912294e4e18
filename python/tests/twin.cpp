// The cases of test_same_bytes.py in C++: python_twin CASE FOLDER STEPS [STATE]
// Prints the fields, the state after the steps, and then the bytes of those batches.
#include <iostream>
#include <map>
#include <stoker/stoker.hpp>

namespace {

using namespace stoker;
using Folder = const std::filesystem::path&;

Loader table(Folder folder) {
  const Dataset data = open_csv(folder / "table.csv", {.label = "kind",
                                                       .dtype = DType::f64,
                                                       .classes = {"z", "y", "x"},
                                                       .skip = {"id"},
                                                       .missing = -1,
                                                       .label_dtype = DType::i16,
                                                       .categorical = {"town"}});
  const Dataset part = data.without_bad_rows().split(0.8, 5).first;
  return {part,
          {.batch_size = 7,
           .seed = 1,
           .last_batch = LastBatch::pad,
           .transforms = {standardize(part), {.field = "label", .dtype = DType::f16, .one_hot = 3}},
           .shard = {.rank = 1, .world_size = 2},
           .weights = balanced_weights(part),
           .epoch_size = 50}};
}

Loader replaced(Folder folder) {
  return {open_csv(folder / "table.csv", {.label = "kind", .data = {2, 1}}),
          {.batch_size = 9,
           .order = Order::blocks,
           .last_batch = LastBatch::drop,
           .block_size = 4,
           .on_bad_row = OnBadRow::replace}};
}

Loader stream(Folder folder) {
  const Dataset data =
      stream_csv(folder / "table.csv", {.label = LabelColumn::none(), .missing = 0, .data = {"a"}});
  return {data.cast(DType::i32), {.batch_size = 16, .seed = 4, .shuffle_window = 10}};
}

Loader pictures(Folder folder) {
  const Transform first{.mean = {1, 2, 3},
                        .scale = {0.5},
                        .flip = true,
                        .resize = {12, 10, 0, true, {0.3, 0.9}, {0.5, 1.5}, Filter::bicubic}};
  const Transform second{.dtype = DType::i16,
                         .crop = {.height = 9, .width = 11, .pad = 2, .random = true},
                         .layout = Layout::hwc,
                         .resize = {.short_side = 14},
                         .output = "small"};
  return {open_pictures(folder / "pictures", {.bgr = true}).resize({.height = 30, .width = 25}),
          {.batch_size = 5, .order = Order::random, .seed = 2, .transforms = {first, second}}};
}

Dataset sequences(Folder folder) {
  const auto array = [&](const char* name) {
    const Dataset whole = open_npy(folder / name);
    const auto values =
        Loader(whole, {.batch_size = whole.size(), .order = Order::sequential}).next();
    return Array(whole.schema()[0], values["data"].bytes(), values.share());
  };
  return from_ragged(array("values.npy"), array("offsets.npy"));
}

Loader padded(Folder folder) {
  const Padding padding{.multiple = 4, .value = -3, .truncate = true, .max_length = 12};
  const Transform end_to_end{.output = "all", .padding = {.none = true}};
  return {
      sequences(folder),
      {.batch_size = 4, .transforms = {{.padding = padding}, end_to_end}, .group_by_length = 12}};
}

Loader packed(Folder folder) {
  const Dataset both = zip(sequences(folder), sequences(folder));
  return {both.pack({.length = 10, .padding = 7, .split = true, .label_padding = -100}),
          {.batch_size = 3}};
}

Loader mixed(Folder folder) {
  const Dataset windows = open_raw(folder / "values.npy", {"data", DType::i32}, 128)
                              .windows({.length = 6, .stride = 4, .shift = 2});
  const Dataset few = concat({windows.slice(2, 5), windows.subset({9, 0, 9})});
  return {
      mix({windows, few}, {1, 3}).reshape({2, 3}).rename("label", "next").select({"next", "data"}),
      {.batch_size = 8, .seed = UINT64_MAX}};
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  const std::map<std::string, Loader (*)(Folder)> cases = {
      {"table", table},   {"replaced", replaced}, {"stream", stream}, {"pictures", pictures},
      {"padded", padded}, {"packed", packed},     {"mixed", mixed}};
  Loader loader = cases.at(words.at(1))(words.at(2));
  if (words.size() > 4) loader.load_state(words[4]);
  std::string bytes;
  for (int step = 0; step < std::stoi(words.at(3)); ++step) {
    const Batch batch = loader.next();
    for (const std::string& field : loader.fields()) {
      bytes.append(reinterpret_cast<const char*>(batch[field].bytes().data()),
                   batch[field].bytes().size());
    }
  }
  for (const std::string& field : loader.fields()) std::cout << field << ' ';
  std::cout << '\n' << loader.save_state() << '\n' << bytes;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
