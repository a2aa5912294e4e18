#include <sys/wait.h>
#include <unistd.h>

#include "support/samples.hpp"

namespace stoker::test {
namespace {

TEST(Fork, LeavesAChildALoaderThatThrowsAndTheParentOneThatWorks) {
  for (const int threads : {0, 2}) {
    const Dataset data = numbered_source(1000);
    auto loader = std::make_unique<Loader>(
        data, LoaderOptions{.batch_size = 10, .order = Order::sequential, .threads = threads});
    std::optional<Batch> held = loader->next();
    const std::string state = loader->save_state();

    const pid_t child = fork();
    if (child == 0) {
      alarm(60);  // a hang fails
      const auto refused = fails_with<OptionError>("made before a fork");
      EXPECT_THAT([&] { return loader->next(); }, refused);
      EXPECT_THAT([&] { return loader->wait_for({}); }, refused);
      EXPECT_THAT([&] { loader->seek({1, 0}); }, refused);
      EXPECT_THAT([&] { return loader->save_state(); }, refused);
      loader.reset();
      EXPECT_EQ(checked_rows(*held), rows_below(10));
      held.reset();

      Loader own(data, {.batch_size = 1, .order = Order::sequential, .threads = 0});
      own.load_state(state);
      EXPECT_EQ(checked_rows(own.next()), Rows{10});
      _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    EXPECT_EQ(epoch_rows(*loader).size(), 990);
  }
}

}  // namespace
}  // namespace stoker::test
