#include "loader/batch_cursor.hpp"
#include "loader/saved_state.hpp"
#include "support/late_backend.hpp"
#include "support/stack_property.hpp"

namespace stoker::test {
namespace {

// Takes the ways that a GPU does, where a sanitizer can watch.
class LateLoader {
 public:
  LateLoader(const Dataset& data, const LoaderOptions& options)
      : cursor_(data, options, backend_), format_(data, options) {}

  Batch next() {
    Batch batch = cursor_.next();
    backend_->synchronize({});
    return batch;
  }
  void seek(Position position) { cursor_.seek(position); }
  [[nodiscard]] Position position() { return cursor_.position(); }
  [[nodiscard]] Plan plan() const { return cursor_.plan(); }
  [[nodiscard]] std::vector<RowError> bad_rows() const { return cursor_.bad_rows(); }
  [[nodiscard]] std::string save_state() { return format_.write(position()); }
  void load_state(std::string_view state) { seek(format_.read(state)); }

 private:
  std::shared_ptr<LateBackend> backend_ = std::make_shared<LateBackend>();
  BatchCursor cursor_;
  StateFormat format_;
};

TEST(RandomStacks, AreAsTheModelOnTheCpu) {
  check_random_stacks(500, false, [](const Dataset& data, const LoaderOptions& options) {
    return std::make_unique<Loader>(data, options);
  });
}

TEST(RandomStacks, AreAsTheModelThroughARing) {
  check_random_stacks(500, true, [](const Dataset& data, const LoaderOptions& options) {
    return std::make_unique<LateLoader>(data, options);
  });
}

}  // namespace
}  // namespace stoker::test
