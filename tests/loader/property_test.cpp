#include "loader/batch_cursor.hpp"
#include "loader/saved_state.hpp"
#include "support/late_backend.hpp"
#include "support/stack_property.hpp"

namespace stoker::test {
namespace {

// Takes the ways that a GPU does, where a sanitizer can watch.
class LateLoader : public BatchCursor {
 public:
  LateLoader(const Dataset& data, const LoaderOptions& options,
             const std::shared_ptr<LateBackend>& backend = std::make_shared<LateBackend>())
      : BatchCursor(data, options, backend), backend_(backend), format_(data, options) {}

  Batch next() {
    Batch batch = BatchCursor::next();
    backend_->synchronize({});
    return batch;
  }
  std::string save_state() { return format_.write(position()); }
  void load_state(std::string_view state) { seek(format_.read(state)); }

 private:
  std::shared_ptr<LateBackend> backend_;
  StateFormat format_;
};

TEST(RandomStacks, AreAsTheModelOnTheCpu) {
  check_random_stacks(300, false, [](const Dataset& data, const LoaderOptions& options) {
    return std::make_unique<Loader>(data, options);
  });
}

TEST(RandomStacks, AreAsTheModelThroughARing) {
  check_random_stacks(300, true, [](const Dataset& data, const LoaderOptions& options) {
    return std::make_unique<LateLoader>(data, options);
  });
}

}  // namespace
}  // namespace stoker::test
