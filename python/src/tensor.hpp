#pragma once

#include <memory>
#include <string>
#include <vector>

#include "interpreter.hpp"
#include "stoker/batch.hpp"

namespace stoker::python {

/// A batch that Python has. It holds no Python object, so it may end anywhere, even after Python.
struct Delivered {
  Batch batch;
  StreamView ready_on;  ///< The latest stream that it was made ready on. Under the GIL.
};

/// One `_core.Tensor` for each field, each of which keeps the batch.
nb::list tensors_of(const std::shared_ptr<Delivered>& delivered,
                    const std::vector<std::string>& fields);

}  // namespace stoker::python
