#include "transform/outputs.hpp"

#include <algorithm>

#include "core/fields.hpp"
#include "core/messages.hpp"

namespace stoker {

std::vector<Output> outputs_of(const Schema& schema, const std::vector<Transform>& transforms) {
  for (const Transform& transform : transforms) {
    require_field(schema, transform.field, printable(Option("transforms")));
  }
  std::vector<Output> outputs;
  const auto add_named = [&](const Output& output) {
    const Transform& transform = output.transform;
    const std::string& name = output.name;
    if (std::ranges::count(outputs, name, &Output::name) > 0) {
      throw option_error(
          "the transform of {}: there are two that deliver {}. Merge them into one, or give each "
          "its own {}.",
          in_quotes(transform.field), in_quotes(name), Option("output"));
    }
    if (outputs.size() == kMaxFields) {
      throw option_error("{} would deliver more than {} fields. Give fewer.", Option("transforms"),
                         kMaxFields);
    }
    outputs.push_back(output);
  };
  const auto add = [&](std::size_t field, int view, const Transform& transform) {
    const std::string& name = transform.output.empty() ? transform.field : transform.output;
    add_named({field, view, name, transform});
    if (!is_sequence(schema[field])) return;
    add_named(
        {field, view, name + (transform.padding.none ? "_offsets" : "_length"), transform, true});
  };
  for (std::size_t field = 0; field < schema.size(); ++field) {
    int views = 0;
    for (const Transform& transform : transforms) {
      if (transform.field == schema[field].name) add(field, views++, transform);
    }
    if (views == 0) add(field, 0, {.field = schema[field].name});
  }
  return outputs;
}

}  // namespace stoker
