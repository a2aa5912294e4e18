#include "bindings.hpp"
#include "errors.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) {
  using namespace stoker::python;
  nb::set_leak_warnings(false);  // a daemon thread may well hold a batch to the end
  translate_exceptions();
  module.attr("version") = STOKER_VERSION;
  bind_dataset(module);
  bind_sources(module);
  bind_tensor(module);
  bind_loader(module);
}
