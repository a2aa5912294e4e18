#pragma once

#include <map>
#include <set>

#include "support/random_stack.hpp"

// The property that holds the whole loader to a naive model, on any device.
namespace stoker::test {

/// How often each thing has come up, by name.
using Coverage = std::map<std::string, int>;

/// A job on a random stack, which is saved and resumed in legs of other shapes.
class ModelJob {
 public:
  ModelJob(std::uint64_t seed, bool on_device, Coverage& coverage);

  [[nodiscard]] const Stack& stack() const { return stack_; }
  [[nodiscard]] Position position() const { return position_; }

  /// The options of each rank.
  std::vector<LoaderOptions> start_leg();
  [[nodiscard]] std::int64_t steps_in_leg() { return dice_.between(1, 12); }
  void note(const Plan& plan);

  /// Checks the batch that `next` gives, or its error. Returns whether there was a batch.
  bool check_step(int rank, const std::function<Batch()>& next);
  void advance();
  void check_bad_rows(int rank, const std::vector<RowError>& errors);

 private:
  void choose_draws();
  void choose_padding();
  [[nodiscard]] std::vector<std::vector<float>> samples_in(const Batch& batch) const;
  [[nodiscard]] bool has_stand_ins() const;
  [[nodiscard]] LoaderOptions options_of(int rank);
  [[nodiscard]] std::int64_t epoch_size() const;
  [[nodiscard]] std::int64_t row_at(std::int64_t position);
  [[nodiscard]] std::optional<ModelRow> read(std::int64_t row, std::int64_t position) const;
  void check_sample(int rank, std::int64_t position, std::int64_t row, const ModelRow& values);
  void skip_what_is_dropped();

  Dice dice_;
  bool on_device_;
  Coverage& coverage_;
  Folder folder_;
  Stack stack_;
  Rows lengths_;           // of each row, if they are grouped by them
  LoaderOptions options_;  // those that all ranks have in this leg
  Position position_;
  std::map<std::int64_t, Rows> orders_;           // by epoch
  std::vector<std::set<std::int64_t>> replaced_;  // by rank, in this leg
};

/// `make` gives a pointer to a Loader, or to something like one.
template <class Make>
void check_job(ModelJob& job, const Make& make) {
  std::string state;
  for (int leg = 0; leg < 4 && !testing::Test::HasFailure(); ++leg) {
    const Position start = job.position();
    std::vector<decltype(make(job.stack().data, {}))> ranks;
    for (const LoaderOptions& options : job.start_leg()) {
      auto& loader = *ranks.emplace_back(make(job.stack().data, options));
      job.note(loader.plan());
      leg == 0 ? loader.seek(start) : loader.load_state(state);
    }
    for (auto steps = job.steps_in_leg(); steps > 0 && !testing::Test::HasFailure(); --steps) {
      std::vector<int> stuck;
      for (int rank = 0; rank < std::ssize(ranks); ++rank) {
        if (!job.check_step(rank, [&] { return ranks[rank]->next(); })) stuck.push_back(rank);
      }
      job.advance();
      for (const int rank : stuck) ranks[rank]->seek(job.position());
    }
    state = ranks[0]->save_state();
    for (int rank = 0; rank < std::ssize(ranks); ++rank) {
      EXPECT_EQ(ranks[rank]->position(), job.position());
      EXPECT_EQ(ranks[rank]->save_state(), state);
      job.check_bad_rows(rank, ranks[rank]->bad_rows());
    }
  }
}

/// Fails the test unless every kind of source, view, draw and placement has come up.
void expect_full(const Coverage& coverage, bool on_device);

/// As many seeds as STOKER_TEST_STACKS says, or else `usual`.
int stacks_to_check(int usual);

template <class Make>
void check_random_stacks(int usual_count, bool on_device, const Make& make) {
  Coverage coverage;
  for (int seed = 0; seed < stacks_to_check(usual_count); ++seed) {
    ModelJob job(seed, on_device, coverage);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + job.stack().recipe);
    EXPECT_NO_THROW(check_job(job, make));
    if (testing::Test::HasFailure()) return;
  }
  expect_full(coverage, on_device);
}

}  // namespace stoker::test
