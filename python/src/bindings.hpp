#pragma once

#include <memory>

#include "interpreter.hpp"
#include "stoker/dataset.hpp"

// `stoker._core`, which `_core.pyi` describes. The package gives it defaults and documentation.
namespace stoker::python {

/// Python's handle on something whose end may wait for threads.
template <class T>
class Handle {
 public:
  explicit Handle(std::shared_ptr<T> held) : held_(std::move(held)) {}
  Handle(Handle&&) noexcept = default;
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (held_) dispose_of(std::move(held_));
  }

  T& operator*() const { return *held_; }
  T* operator->() const { return held_.get(); }

 private:
  std::shared_ptr<T> held_;
};

using Data = Handle<Dataset>;

inline Data handle_on(Dataset data) { return Data(std::make_shared<Dataset>(std::move(data))); }

/// Of a data set that takes time to make.
template <class Make>
Data made_without_gil(const Make& make) {
  return handle_on(without_gil(make));
}

void bind_dataset(nb::module_& module);
void bind_sources(nb::module_& module);
void bind_tensor(nb::module_& module);
void bind_loader(nb::module_& module);

}  // namespace stoker::python
