#pragma once

#include <Eigen/Core>
#include <string>
#include <utility>

#include "stoker/batch.hpp"
#include "stoker/detail/strided.hpp"
#include "stoker/error.hpp"

/// @file
/// Between Stoker and Eigen, without copying. Link Eigen3::Eigen yourself.

namespace stoker {

/// A field of a host batch, with one flattened sample in each row. Valid for as long as the Batch.
/// Throws OptionError if the batch is on a GPU, or its elements are not `T`.
template <class T>
[[nodiscard]] Eigen::Map<const Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>
to_eigen(const Tensor& tensor) {
  if (tensor.device().is_cuda()) {
    throw OptionError("to_eigen: the batch is on a GPU. Set the loader's `device` to the CPU.");
  }
  const Shape& shape = tensor.shape();
  Eigen::Index columns = 1;
  for (std::size_t axis = 1; axis < shape.size(); ++axis) columns *= shape[axis];
  return {tensor.data<T>(), shape[0], columns};
}

/// One field whose samples are the rows of `matrix`, in either storage order; a column vector's are
/// scalars. Takes a Matrix, Array, Map or block. Join fields with `zip`.
/// Ownership: the elements are borrowed, and must outlive every Dataset and Loader that uses them.
///   So never pass a block or transpose of a temporary.
/// Errors: DataError or OptionError if it is empty.
template <class Derived>
[[nodiscard]] Dataset from_eigen(std::string name, const Eigen::DenseBase<Derived>& matrix) {
  static_assert((Derived::Flags & Eigen::DirectAccessBit) != 0,
                "an expression has no memory to read; assign it to a matrix first");
  const Derived& stored = matrix.derived();
  detail::Strided array{dtype_of<typename Derived::Scalar>(),
                        stored.data(),
                        {stored.rows(), stored.cols()},
                        {stored.rowStride(), stored.colStride()},
                        nullptr};
  if (Derived::ColsAtCompileTime == 1) array.extents.pop_back();
  return detail::from_strided(std::move(name), std::move(array));
}

/// A temporary matrix would be gone before it is read.
template <class Derived>
void from_eigen(std::string name, const Eigen::PlainObjectBase<Derived>&& matrix) = delete;

/// So would the copy that such a Ref may hide. Pass the matrix itself, or a Map.
template <class Matrix, int kOptions, class Stride>
void from_eigen(std::string name, const Eigen::Ref<const Matrix, kOptions, Stride>& ref) = delete;

}  // namespace stoker
