#include <sstream>

#include "bindings.hpp"
#include "errors.hpp"
#include "options.hpp"
#include "shared_loader.hpp"

namespace stoker::python {
namespace {

using Shared = Handle<SharedLoader>;

template <class Question>
auto ask(const Shared& shared, Question question) {
  std::invoke_result_t<Question, Loader&> answer{};
  shared->use([&](Loader& loader) { answer = std::invoke(question, loader); });
  return answer;
}

nb::str in_words(const auto& report) {
  std::ostringstream words;
  words << report;
  return to_str(words.str());
}

nb::tuple plan_of(const Shared& shared) {
  const Plan plan = ask(shared, &Loader::plan);
  return nb::make_tuple(to_str(plan.device.name()), to_name(plan.placement), plan.resident_rows,
                        plan.device_bytes, plan.pinned_bytes, plan.threads,
                        to_name(plan.file_access), in_words(plan));
}

nb::tuple stats_of(const Shared& shared) {
  const Stats stats = ask(shared, &Loader::stats);
  return nb::make_tuple(stats.batches, stats.samples, stats.seconds, stats.reading_wait_seconds,
                        stats.copying_wait_seconds, stats.waiting_share, to_name(stats.bottleneck),
                        stats.advice, in_words(stats));
}

nb::list bad_rows_of(const Shared& shared) {
  nb::list errors;
  for (const RowError& error : ask(shared, &Loader::bad_rows)) errors.append(to_python(error));
  return errors;
}

nb::object last_rows_of(const Shared& shared) {
  if (shared->latest() == nullptr) return nb::none();
  std::vector<std::int64_t> rows = shared->latest()->batch.rows();
  rows.resize(shared->latest()->batch.valid());
  return to_bytearray(rows);
}

void bind_position(nb::class_<Shared>& loader) {
  loader.def("position", [](const Shared& shared) {
    const Position position = ask(shared, &Loader::position);
    return nb::make_tuple(position.epoch, position.sample);
  });
  loader.def("seek", [](const Shared& shared, const nb::kwargs& given) {
    const Position position{option<std::int64_t>(given, "epoch"),
                            option<std::int64_t>(given, "sample")};
    shared->use([&](Loader& own) { own.seek(position); });
  });
  loader.def("save_state",
             [](const Shared& shared) { return to_str(ask(shared, &Loader::save_state)); });
  loader.def("load_state", [](const Shared& shared, const nb::kwargs& given) {
    const auto state = option<std::string>(given, "state");
    shared->use([&](Loader& own) { own.load_state(state); });
  });
}

}  // namespace

void bind_loader(nb::module_& module) {
  nb::class_<Shared> loader(module, "Loader");
  loader.def("next", [](const Shared& shared) { return shared->next({}); })
      .def("next_in", [](const Shared& shared, std::int64_t epoch) { return shared->next(epoch); })
      .def("fields", [](const Shared& shared) { return to_list(shared->fields()); })
      .def("steps", [](const Shared& shared) { return ask(shared, &Loader::steps_per_epoch); })
      .def("plan", plan_of)
      .def("stats", stats_of)
      .def("bad_rows", bad_rows_of)
      .def("last_rows", last_rows_of);
  bind_position(loader);

  module.def("make_loader", [](const Data& data, const nb::kwargs& given) {
    return Shared(SharedLoader::make(*data, loader_options(Keywords(given))));
  });
  module.def("best_gpu", [] { return without_gil(Device::best).index(); });
  module.def("gpu_for_local_rank", [](int rank) {
    return without_gil([&] { return Device::for_local_rank(rank); }).index();
  });
  module.def("shard_from_environment", [] {
    const Shard shard = Shard::from_environment();
    return nb::make_tuple(shard.rank, shard.world_size, shard.local_rank);
  });

  nb::module_::import_("atexit").attr("register")(nb::cpp_function(SharedLoader::stop_all));
  nb::module_::import_("os").attr("register_at_fork")(
      nb::arg("after_in_child") = nb::cpp_function(SharedLoader::after_fork));
}

}  // namespace stoker::python
