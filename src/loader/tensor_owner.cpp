#include "loader/tensor_owner.hpp"

#include "core/messages.hpp"
#include "loader/loader_context.hpp"

namespace stoker {

TensorOwner::TensorOwner(const LoaderContext& context) : context_(context) {
  for (const Field& field : context.assembler.delivered()) {
    Tensor tensor;
    tensor.owner_ = this;
    tensor.field_ = tensors_.size();
    tensor.dtype_ = field.dtype;
    tensor.shape_ = field.shape;
    tensor.shape_.insert(tensor.shape_.begin(), 0);
    tensors_.push_back(std::move(tensor));
  }
}

const Tensor& TensorOwner::tensor(std::string_view field, std::string_view operation) const {
  return tensors_[require_field(context_.assembler.delivered(), field, operation)];
}

void TensorOwner::point_at_sequences(std::span<const FieldJob> jobs, std::size_t field,
                                     BatchShape shape) {
  const Recipe& recipe = jobs[field].recipe;
  const bool end_to_end = recipe.padder->end_to_end;
  Tensor& values = tensors_[field];
  values.shape_[end_to_end ? 0 : 1] = shape.width;
  values.bytes_ = {shape.out, (end_to_end ? 1 : rows_) * shape.width * recipe.out_elements *
                                  size_of(recipe.out)};
  if (!end_to_end) return;
  Tensor& offsets = tensors_[field + 1];
  offsets.shape_[0] = rows_ + 1;
  // Nothing is written for a batch of no rows.
  const void* const start = rows_ > 0 ? offsets.bytes_.data() : jobs[field + 1].recipe.means;
  offsets.bytes_ = {static_cast<const std::byte*>(start), (rows_ + 1) * sizeof(std::int32_t)};
}

Device Tensor::device() const { return owner_->context().backend->device(); }

void Tensor::copy_to(void* destination) const {
  if (bytes_.empty()) return;
  const LoaderContext& context = owner_->context();
  if (!context.backend->is_host()) context.process.require_parent("copy_to");
  owner_->prepare_copy();
  context.backend->copy(destination, bytes_.data(), bytes_.size(), context.copy_stream);
}

void Tensor::reject(DType asked) const {
  throw option_error(
      "the field {} holds {}, but was read as {}. Read it as what it is, or give it a Transform "
      "with that {}.",
      in_quotes(owner_->context().assembler.delivered()[field_].name), dtype_, asked,
      Option("dtype"));
}

}  // namespace stoker
