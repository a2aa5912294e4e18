#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "backends/assemble_job.hpp"
#include "stoker/batch.hpp"

namespace stoker {

struct LoaderContext;

/// Holds a Tensor for each field of a batch, and answers for them.
class TensorOwner {
 public:
  TensorOwner(const TensorOwner&) = delete;
  TensorOwner& operator=(const TensorOwner&) = delete;

  [[nodiscard]] const LoaderContext& context() const { return context_; }
  [[nodiscard]] std::int64_t rows() const { return rows_; }

  /// Throws an OptionError that starts with `operation` if there is no such field.
  [[nodiscard]] const Tensor& tensor(std::string_view field, std::string_view operation) const;

  /// Called by Tensor::copy_to before it queues the copy. May refuse it.
  virtual void prepare_copy() const = 0;

 protected:
  explicit TensorOwner(const LoaderContext& context);
  ~TensorOwner() = default;

  /// Points the tensors at `rows` rows of batch `step` of what `jobs` write.
  void point_at(std::span<const FieldJob> jobs, std::int32_t step, std::int64_t rows) {
    rows_ = rows;
    for (Tensor& each : tensors_) {
      const FieldJob& job = jobs[each.field_];
      each.shape_[0] = rows;
      each.bytes_ = {job.output_of(step, 0), job.output_of(step, rows)};
    }
  }

  /// After that, for a `field` of sequences and the one of their lengths or offsets.
  void point_at_sequences(std::span<const FieldJob> jobs, std::size_t field, BatchShape shape);

 private:
  const LoaderContext& context_;
  std::vector<Tensor> tensors_;
  std::int64_t rows_ = 0;
};

}  // namespace stoker
