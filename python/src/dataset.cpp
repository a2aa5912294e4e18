// A data set, its views, and what reads it through.
#include "bindings.hpp"
#include "errors.hpp"
#include "options.hpp"
#include "own_code.hpp"
#include "text.hpp"

namespace stoker::python {
namespace {

nb::list schema_of(const Data& data) {
  nb::list fields;
  for (const Field& field : data->schema()) {
    nb::list shape;
    for (const std::int64_t extent : field.shape) {
      shape.append(extent == kVariable ? nb::none() : nb::cast(extent));
    }
    fields.append(nb::make_tuple(to_str(field.name), to_name(field.dtype), nb::tuple(shape)));
  }
  return fields;
}

std::vector<Dataset> all_in(const nb::list& parts) {
  std::vector<Dataset> all;
  for (const nb::handle part : parts) all.push_back(*nb::cast<const Data&>(part));
  return all;
}

void bind_questions(nb::class_<Data>& dataset) {
  dataset.def("schema", schema_of)
      .def("size",
           [](const Data& data) { return data->has_size() ? nb::cast(data->size()) : nb::none(); })
      .def("class_names", [](const Data& data) { return to_list(data->class_names()); })
      .def("vocabularies", [](const Data& data) { return to_list(data->vocabularies()); })
      .def("describe", [](const Data& data) { return to_str(data->describe_with(spelling)); })
      .def("doubts", [](const Data& data) { return to_list(data->doubts_with(spelling)); })
      .def("origin",
           [](const Data& data, std::int64_t row) {
             return to_str(without_gil([&] { return data->origin(row); }));
           })
      .def("read", [](const Data& data, std::int64_t row) {
        return SampleView(without_gil([&] { return std::make_shared<Sample>(data->read(row)); }),
                          std::make_shared<Schema>(data->schema()));
      });
}

void bind_views(nb::class_<Data>& dataset) {
  const auto view = [&](const char* name, auto make) {
    dataset.def(name, [make](const Data& data, const nb::kwargs& given) {
      return handle_on(make(*data, given));
    });
  };
  view("select", [](const Dataset& data, const nb::dict& given) {
    return data.select(option<std::vector<std::string>>(given, "fields"));
  });
  view("rename", [](const Dataset& data, const nb::dict& given) {
    return data.rename(option<std::string>(given, "old"), option<std::string>(given, "new"));
  });
  view("reshape", [](const Dataset& data, const nb::dict& given) {
    return data.reshape(option<Shape>(given, "shape"));
  });
  view("cast", [](const Dataset& data, const nb::dict& given) {
    return data.cast(option<DType>(given, "dtype"));
  });
  view("resize", [](const Dataset& data, const nb::dict& given) {
    return data.resize(option<Resize>(given, "resize"), option<std::string>(given, "field"));
  });
  view("slice", [](const Dataset& data, const nb::dict& given) {
    return data.slice(option<std::int64_t>(given, "begin"), option<std::int64_t>(given, "end"));
  });
  view("subset", [](const Dataset& data, const nb::dict& given) {
    return data.subset(Buffer(given["rows"]).copy<std::int64_t>());
  });
  view("map", [](const Dataset& data, const nb::dict& given) {
    return map_calling(data, given["function"], option<Schema>(given, "fields"));
  });
  view("augment", [](const Dataset& data, const nb::dict& given) {
    return augment_calling(data, given["function"], option<Schema>(given, "fields"));
  });
  dataset.def("split", [](const Data& data, const nb::kwargs& given) {
    auto [first, second] =
        data->split(option<double>(given, "fraction"), option<std::uint64_t>(given, "seed"));
    return nb::make_tuple(handle_on(std::move(first)), handle_on(std::move(second)));
  });
}

std::function<void(const RowError&)> reporting_to(nb::handle function) {
  if (function.is_none()) return {};
  return [function = refer_to(function)](const RowError& error) {
    with_gil([&] { call(function, nb::make_tuple(to_python(error))); });
  };
}

// These read the data, and take `progress` too.
void bind_scans(nb::class_<Data>& dataset) {
  dataset.def("cache", [](const Data& data, const nb::kwargs& given) {
    const auto progress = option<Progress>(given, "progress");
    return made_without_gil([&] { return data->cache(progress); });
  });
  dataset.def("without_bad_rows", [](const Data& data, const nb::kwargs& given) {
    const auto progress = option<Progress>(given, "progress");
    const auto left_out = reporting_to(given["left_out"]);
    return made_without_gil([&] { return data->without_bad_rows(left_out, progress); });
  });
  dataset.def("windows", [](const Data& data, const nb::kwargs& given) {
    Windows windows;
    Progress progress;
    const Keywords options(given);
    options("length", windows.length)("stride", windows.stride)("shift", windows.shift);
    options("progress", progress);
    return made_without_gil([&] { return data->windows(windows, progress); });
  });
  dataset.def("pack", [](const Data& data, const nb::kwargs& given) {
    Packing packing;
    Progress progress;
    const Keywords options(given);
    options("length", packing.length)("padding", packing.padding)("split", packing.split);
    options("label_padding", packing.label_padding)("progress", progress);
    return made_without_gil([&] { return data->pack(packing, progress); });
  });
  dataset.def("balanced_weights", [](const Data& data, const nb::kwargs& given) {
    const auto progress = option<Progress>(given, "progress");
    return to_bytearray(without_gil([&] { return balanced_weights(*data, progress); }));
  });
  dataset.def("standardize", [](const Data& data, const nb::kwargs& given) {
    const auto layout = option<std::optional<Layout>>(given, "stored_layout");
    const auto progress = option<Progress>(given, "progress");
    const Transform found =
        without_gil([&] { return detail::standardize(*data, layout, progress); });
    return nb::make_tuple(to_bytearray(found.mean), to_bytearray(found.scale));
  });
}

}  // namespace

void bind_dataset(nb::module_& module) {
  nb::class_<SampleView>(module, "Sample").def("get", &SampleView::get);
  nb::class_<Data> dataset(module, "Dataset");
  bind_questions(dataset);
  bind_views(dataset);
  bind_scans(dataset);
  module.def("dtype_name",
             [](const nb::kwargs& given) { return to_name(option<DType>(given, "dtype")); });
  module.def("zip",
             [](const Data& left, const Data& right) { return handle_on(zip(*left, *right)); });
  module.def("concat", [](const nb::list& parts) { return handle_on(concat(all_in(parts))); });
  module.def("mix", [](const nb::list& parts, const nb::kwargs& given) {
    return handle_on(mix(all_in(parts), option<std::vector<double>>(given, "shares")));
  });
}

}  // namespace stoker::python
