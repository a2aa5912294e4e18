#include "core/fault.hpp"

#include <typeinfo>

namespace stoker {

Fault Fault::caught() try { throw; } catch (const DataError& error) {
  if (!blames_the_row(error)) return failure(std::current_exception());
  const bool ours = typeid(error) == typeid(DataError) || typeid(error) == typeid(RowError);
  return {.cause = error, .thrown = ours ? nullptr : std::current_exception()};
} catch (...) {
  return failure(std::current_exception());
}

void raise_failures(const Faults& faults) {
  for (const auto& [row, fault] : faults) {
    if (!fault.is_bad_row()) fault.raise(row);
  }
}

}  // namespace stoker
