// Where data sets come from, and the writers.
#include "bindings.hpp"
#include "options.hpp"
#include "own_code.hpp"
#include "stoker/dlpack.hpp"

namespace stoker::python {
namespace {

using Path = std::filesystem::path;

Dataset open_as(const std::string& format, const Path& path, const OpenOptions& options) {
  if (format == "csv") return open_csv(path, options.csv);
  if (format == "csv stream") return stream_csv(path, options.csv);
  if (format == "lmdb") return open_lmdb(path, options.lmdb);
  if (format == "npy") return open_npy(path);
  if (format == "npz") return open_npz(path, options.npz);
  if (format == "cifar") return open_cifar(path, options.cifar);
  if (format == "pictures") return open_pictures(path, options.pictures);
  if (format == "tar") return open_tar(path, options.tar);
  if (format == "tokens") return open_tokens(path);
  if (format == "hdf5") return open_hdf5(path, options.hdf5);
  if (format == "parquet") return open_parquet(path, options.table);
  if (format == "arrow") return open_arrow(path, options.table);
  return open(path, options);
}

void write_as(const std::string& format, const Dataset& data, const Path& path, const Path& labels,
              const WriteOptions& options) {
  if (format == "csv") return write_csv(data, path, options);
  if (format == "idx") return write_idx(data, path, labels, options);
  if (format == "lmdb") return write_lmdb(data, path, options);
  if (format == "npz") return write_npz(data, path, options);
  write_vocabularies(data, path, options);
}

// The producer's deleter may need the GIL, so it is left to the capsule, which is kept unused.
Data from_capsule(const nb::str& name, const nb::capsule& capsule) {
  struct Borrowed {
    DLManagedTensor managed;
    Reference owner;
  };
  const bool versioned = std::string_view(capsule.name()) == "dltensor_versioned";
  const DLTensor& tensor = versioned
                               ? static_cast<DlpackVersioned*>(capsule.data())->dl_tensor
                               : static_cast<DLManagedTensor*>(capsule.data("dltensor"))->dl_tensor;
  std::string field = from_str(name);
  auto* const borrowed = new Borrowed{{tensor, nullptr, nullptr}, refer_to(capsule)};
  borrowed->managed.manager_ctx = borrowed;
  borrowed->managed.deleter = [](DLManagedTensor* self) {
    delete static_cast<Borrowed*>(self->manager_ctx);
  };
  return handle_on(from_dlpack(std::move(field), &borrowed->managed));
}

Array borrowed_array(const nb::dict& given, const char* name) {
  const nb::object pair = given[name];
  return {read_as<Field>(pair[0], name), Buffer(pair[1]).bytes(), refer_to(pair[1])};
}

void bind_files(nb::module_& module) {
  module.def("open", [](const nb::kwargs& given) {
    const auto format = option<std::string>(given, "format");
    const auto path = option<Path>(given, "path");
    const OpenOptions options = open_options(Keywords(given));
    return made_without_gil([&] { return open_as(format, path, options); });
  });
  module.def("open_idx", [](const nb::kwargs& given) {
    const auto path = option<Path>(given, "path");
    const auto labels = option<std::optional<Path>>(given, "labels");
    return made_without_gil([&] { return labels ? open_idx(path, *labels) : open_idx(path); });
  });
  module.def("open_raw", [](const nb::kwargs& given) {
    const auto path = option<Path>(given, "path");
    const auto field = option<Field>(given, "field");
    const auto offset = option<std::int64_t>(given, "offset");
    return made_without_gil([&] { return open_raw(path, field, offset); });
  });
  module.def("read_vocabularies", [](const nb::kwargs& given) {
    const auto path = option<Path>(given, "path");
    return to_list(without_gil([&] { return read_vocabularies(path); }));
  });
  module.def("read_caffe_mean", [](const nb::kwargs& given) {
    const auto path = option<Path>(given, "path");
    return to_bytearray(without_gil([&] { return read_caffe_mean(path); }));
  });
  module.def("write", [](const Data& data, const nb::kwargs& given) {
    const auto format = option<std::string>(given, "format");
    const auto path = option<Path>(given, "path");
    Path labels;
    WriteOptions options;
    const Keywords keywords(given);
    keywords("labels", labels)("overwrite", options.overwrite)("progress", options.progress);
    without_gil([&] { write_as(format, *data, path, labels, options); });
  });
}

void bind_objects(nb::module_& module) {
  module.def("from_dlpack", from_capsule);
  module.def("from_ragged", [](const nb::kwargs& given) {
    return handle_on(
        from_ragged(borrowed_array(given, "values"), borrowed_array(given, "offsets")));
  });
  module.def("from_arrow", [](const nb::capsule& capsule, const nb::kwargs& given) {
    auto* const stream = static_cast<ArrowArrayStream*>(capsule.data("arrow_array_stream"));
    const TableOptions options = open_options(Keywords(given)).table;
    return made_without_gil([&] { return from_arrow(stream, options); });
  });
  module.def("from_samples", [](nb::handle function, std::int64_t size, const nb::kwargs& given) {
    return handle_on(samples_calling(function, option<Schema>(given, "fields"), size,
                                     option<std::string>(given, "title")));
  });
  module.def("from_iterable", [](nb::handle start, const nb::kwargs& given) {
    return handle_on(stream_calling(start, option<Schema>(given, "fields"),
                                    option<std::string>(given, "title")));
  });
}

}  // namespace

void bind_sources(nb::module_& module) {
  bind_files(module);
  bind_objects(module);
}

}  // namespace stoker::python
