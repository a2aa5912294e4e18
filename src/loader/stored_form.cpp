#include "loader/stored_form.hpp"

#include "core/messages.hpp"
#include "dataset/pictures.hpp"
#include "transform/picture_options.hpp"

namespace stoker {
namespace {

// Takes the resize and the crop out of `output`.
PictureCut take_cut(Output& output, Placement placement) {
  Transform& transform = output.transform;
  if (transform.stored_layout == Layout::hwc) {
    throw option_error(
        "the transform of {}: decoded pictures have their channels first. Leave {} unset, and set "
        "{} to have them last.",
        in_quotes(transform.field), Option("stored_layout"), Option("layout"));
  }
  if (placement == Placement::resident && (transform.resize.random || transform.crop.random)) {
    throw option_error(
        "the transform of {}: a random part of pictures of any sizes is taken as they are decoded, "
        "so they cannot be resident. Stream them, or first give them one height and width with {}.",
        in_quotes(transform.field), Option("Dataset::resize"));
  }
  transform.stored_layout = Layout::chw;
  return {output.field, output.name, std::exchange(transform.resize, {}),
          std::exchange(transform.crop, {}), output.view};
}

void require_masks_to_follow(const Schema& schema, const std::vector<Transform>& transforms) {
  const bool moves = std::ranges::any_of(transforms, [](const Transform& each) {
    return each.field == "data" && (each.flip || each.crop.random || each.resize.random);
  });
  for (const Field& field : schema) {
    if (!moves || !is_picture_field(field) || !is_named_as_mask(field)) continue;
    if (std::ranges::count(transforms, field.name, &Transform::field) > 0) continue;
    throw option_error(
        "{} move \"data\" at random, and would leave {} behind. Give it a transform with the same "
        "resize, crop and flip.",
        Option("transforms"), in_quotes(field.name));
  }
}

}  // namespace

StoredForm stored_form(const Dataset& data, const LoaderOptions& options) {
  std::vector<Output> outputs = outputs_of(data.schema(), options.transforms);
  require_masks_to_follow(data.schema(), options.transforms);
  std::vector<PictureCut> cuts;
  std::size_t added = 0;  // by pictures with several cuts
  for (Output& output : outputs) {
    if (is_picture_field(data.schema()[output.field])) {
      cuts.push_back(take_cut(output, options.placement));
      if (output.view > 0) ++added;
    }
    output.field += added;
  }
  StoredForm form{cut_pictures(data, cuts), {}};
  for (const Output& output : outputs) {
    form.transforms.emplace_back(form.data.schema()[output.field], output);
  }
  return form;
}

}  // namespace stoker
