#pragma once

#include <memory>
#include <string_view>

namespace stoker {

/// Tells whether the process has forked since this was made. A child has none of a loader's
/// workers, and neither its locks nor its CUDA context are of use there.
class ForkGuard {
 public:
  ForkGuard();

  [[nodiscard]] bool in_child() const;
  /// Throws an OptionError that starts with `operation` in a child.
  void require_parent(std::string_view operation) const;

 private:
  unsigned forks_;
};

/// For a child, in which destroying what `owner` holds would wait for ever. It stays reachable, so
/// that leak checkers keep quiet.
void abandon(std::shared_ptr<const void> owner) noexcept;

}  // namespace stoker
