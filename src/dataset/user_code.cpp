#include "dataset/user_code.hpp"

#include "core/messages.hpp"

namespace stoker {

Fault bad_row_in_user_code(const RowSource& source, std::int64_t row, const DataError& error) {
  const std::string origin = source.origin(row);
  // A picture that the function asked for names itself.
  if (std::string_view(error.what()).starts_with(origin + ": ")) return Fault::bad_row(error);
  return Fault::bad_row(data_error("{}: {}", origin, error));
}

Fault failure_in_user_code(const RowSource& source, std::int64_t row, std::string_view function) {
  const std::string origin = source.origin(row);
  const auto nesting = [&]<class Kind>(const Kind& error) {
    return Fault::failure(error_of([&] { std::throw_with_nested(error); }));
  };
  try {
    throw;
  } catch (const OptionError& error) {
    return nesting(option_error("{}: in {}, {}", origin, function, error));
  } catch (const std::exception& error) {
    return nesting(Error(formatted("{}: {} threw: {}", origin, function, error.what())));
  } catch (...) {
    return nesting(Error(formatted("{}: {} threw what is no std::exception.", origin, function)));
  }
}

}  // namespace stoker
