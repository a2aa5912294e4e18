#include "stoker/error.hpp"

#include "core/text.hpp"

namespace stoker {

Error::Error(const std::string& message)
    : std::runtime_error(spell_options(message, in_backticks)),
      message_(std::make_shared<const std::string>(message)) {}

std::string Error::what_with(const OptionSpelling& spelling) const {
  return spell_options(*message_, spelling);
}

}  // namespace stoker
