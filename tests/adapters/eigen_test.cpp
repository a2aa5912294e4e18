#include "stoker/eigen.hpp"

#include "support/samples.hpp"

namespace stoker::test {
namespace {

template <class Matrix>
concept EigenSource = requires(Matrix&& matrix) {
  from_eigen("data", std::forward<Matrix>(matrix));
};
static_assert(EigenSource<Eigen::MatrixXf&> && !EigenSource<Eigen::MatrixXf>);
static_assert(EigenSource<Eigen::Ref<Eigen::MatrixXf>&> &&
              !EigenSource<Eigen::Ref<const Eigen::MatrixXf>&>);

TEST(EigenAdapter, RowsAreSamplesInEitherStorageOrder) {
  const Eigen::MatrixXf by_columns{{1, 2, 3}, {4, 5, 6}};
  const Eigen::Matrix<float, 2, 3, Eigen::RowMajor> by_rows = by_columns;
  EXPECT_EQ(values_of(from_eigen("data", by_columns)), (Values{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(values_of(from_eigen("data", by_rows)), (Values{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(values_of(from_eigen("data", by_rows.rightCols(2))), (Values{2, 3, 5, 6}));
  EXPECT_EQ(values_of(from_eigen("data", by_columns.transpose())), (Values{1, 4, 2, 5, 3, 6}));

  const Dataset column = from_eigen("data", by_rows.col(1));
  EXPECT_EQ(column.schema()[0].shape, Shape{});
  EXPECT_EQ(values_of(column), (Values{2, 5}));
}

TEST(EigenAdapter, BorrowsTheMatrix) {
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(2, 2);
  const Dataset data = from_eigen("data", matrix);
  matrix(0, 1) = 7;
  EXPECT_EQ(values_of(data), (Values{0, 7, 0, 0}));
}

TEST(EigenAdapter, MapsABatchWhereItLies) {
  const Batch batch = Loader(numbered(5), {.batch_size = 2, .order = Order::sequential}).next();
  const auto data = to_eigen<float>(batch["data"]);
  EXPECT_EQ(data.data(), batch["data"].data<float>());
  EXPECT_EQ(data.rows(), 2);
  EXPECT_EQ(data(1, 2), 12);
  EXPECT_EQ(to_eigen<std::int64_t>(batch["label"]).cols(), 1);
}

}  // namespace
}  // namespace stoker::test
