#pragma once

#include <dlfcn.h>

#include <memory>

namespace stoker {

/// A library of the driver's, opened at run time because a machine need not have it.
class SharedLibrary {
 public:
  explicit SharedLibrary(const char* name, int extra_flags = 0)
      : handle_(dlopen(name, RTLD_LAZY | RTLD_NODELETE | extra_flags)) {}

  /// A C function that returns 0 for success.
  template <class... Arguments>
  using Function = int (*)(Arguments...);

  /// If there is no such function, one that returns -1.
  template <class... Arguments>
  [[nodiscard]] Function<Arguments...> find(const char* name) const noexcept {
    void* function = handle_ ? dlsym(handle_.get(), name) : nullptr;
    if (function == nullptr) return [](Arguments... /*arguments*/) { return -1; };
    return reinterpret_cast<Function<Arguments...>>(function);
  }

  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const noexcept {
    return find<Arguments...>(name)(arguments...);
  }

 private:
  struct Close {
    void operator()(void* handle) const { dlclose(handle); }
  };

  std::unique_ptr<void, Close> handle_;
};

}  // namespace stoker
