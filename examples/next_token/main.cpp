// A next-token model on a mixture of two token files. Kill it, and go on with any number of ranks:
//
//   mpirun -n 2 next_token --checkpoint run.ckpt web.bin books.bin
//   mpirun -n 3 next_token --checkpoint run.ckpt web.bin books.bin
//
// Without files it learns the bytes of this project's README and licence.

#include <mpi.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <fstream>
#include <stoker/stoker.hpp>

#include "data_parallel/checkpoint.hpp"
#include "data_parallel/shard.hpp"
#include "next_token/bigram.hpp"

namespace next_token {
namespace {

struct Job {
  std::vector<std::string> files;
  std::string checkpoint;
  double first_share = 0.7;
  int vocabulary = 256;
  int context = 64;
  int step_size = 24;
  int iterations = 200;
  int checkpoint_every = 20;
  double most_loss = HUGE_VAL;
};

// As nanoGPT writes them. For llm.c's or Megatron's, call stoker::open_tokens.
stoker::Dataset open_bare_tokens(const std::filesystem::path& path) {
  return stoker::open_raw(path, {"data", stoker::DType::u16});
}

stoker::Dataset bytes_as_tokens(const std::filesystem::path& text) {
  const auto path = std::filesystem::temp_directory_path() / ("tokens-" + std::to_string(getpid()));
  std::ifstream in(text, std::ios::binary);
  std::ofstream out(path, std::ios::binary);
  for (char byte = 0; in.get(byte);) out.put(byte).put(0);
  out.close();
  stoker::Dataset tokens = open_bare_tokens(path);
  std::filesystem::remove(path);  // what is open stays readable
  return tokens;
}

stoker::Dataset open_mixture(const Job& job) {
  const stoker::Windows windows{.length = job.context, .shift = 1};
  const auto part = [&](std::size_t number, const char* text) {
    return (job.files.empty() ? bytes_as_tokens(text) : open_bare_tokens(job.files[number]))
        .windows(windows);
  };
  return stoker::mix({part(0, STOKER_TEXTS "/README.md"), part(1, STOKER_TEXTS "/LICENSE")},
                     {job.first_share, 1 - job.first_share});
}

// How often each token follows each, on all ranks.
std::vector<std::int64_t> count_pairs(const stoker::Batch& batch, int vocabulary) {
  const auto* const tokens = batch["data"].data<std::int64_t>();
  const auto* const targets = batch["label"].data<std::int64_t>();
  std::vector<std::int64_t> pairs(std::int64_t{vocabulary} * vocabulary);
  for (std::int64_t i = 0; i < batch.size() * batch["data"].shape()[1]; ++i) {
    if (const std::int64_t token = std::max(tokens[i], targets[i]); token >= vocabulary) {
      throw std::runtime_error("there is a token " + std::to_string(token) +
                               ". Raise --vocabulary.");
    }
    ++pairs[tokens[i] * vocabulary + targets[i]];
  }
  MPI_Allreduce(MPI_IN_PLACE, pairs.data(), vocabulary * vocabulary, MPI_INT64_T, MPI_SUM,
                MPI_COMM_WORLD);
  return pairs;
}

int run(const Job& job) {
  const stoker::Shard shard = parallel::my_shard();
  if (job.step_size % shard.world_size != 0) {
    throw std::runtime_error("the ranks cannot share --step-size evenly. Give a multiple of them.");
  }
  // A model on a GPU would set `device` too, and the tokens would be widened there.
  stoker::Loader loader(open_mixture(job),
                        {.batch_size = job.step_size / shard.world_size,
                         .seed = 1,
                         .transforms = {{.dtype = stoker::DType::i64},
                                        {.field = "label", .dtype = stoker::DType::i64}},
                         .shard = shard,
                         .epoch_size = std::int64_t{1} << 40});
  Bigram model(job.vocabulary);
  int iteration = 0;
  if (auto saved = parallel::load(job.checkpoint, model.weights.size())) {
    iteration = saved->iteration;
    loader.load_state(saved->loader_state);
    model.weights = std::move(saved->weights);
    model.velocity = std::move(saved->velocity);
  }

  double loss = 0;
  while (++iteration <= job.iterations) {
    loss = model.learn(count_pairs(loader.next(), job.vocabulary));
    if (shard.rank != 0) continue;
    std::printf("iteration %d loss %.7f\n", iteration, loss);
    if (!job.checkpoint.empty() &&
        (iteration % job.checkpoint_every == 0 || iteration == job.iterations)) {
      parallel::save({iteration, loader.save_state(), model.weights, model.velocity},
                     job.checkpoint);
    }
  }
  return loss <= job.most_loss ? 0 : 1;
}

}  // namespace
}  // namespace next_token

int main(int argc, char** argv) try {
  next_token::Job job;
  CLI::App app("Trains a next-token model on two token files across MPI ranks.");
  app.option_defaults()->always_capture_default();
  app.add_option("files", job.files, "Two files of bare 16-bit tokens")->expected(2);
  app.add_option("--first-share", job.first_share, "Of the windows")->check(CLI::Range(0.0, 1.0));
  app.add_option("--vocabulary", job.vocabulary, "Tokens in it")->check(CLI::Range(2, 8192));
  app.add_option("--context", job.context, "Tokens in a window");
  app.add_option("--step-size", job.step_size, "Windows in a step, over all ranks");
  app.add_option("--iterations", job.iterations, "In all, resumed ones included");
  app.add_option("--checkpoint", job.checkpoint, "A file to save to, and to resume from");
  app.add_option("--checkpoint-every", job.checkpoint_every, "Iterations")
      ->check(CLI::PositiveNumber);
  app.add_option("--most-loss", job.most_loss, "Fail if the last loss is above this");
  CLI11_PARSE(app, argc, argv);

  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  const int status = next_token::run(job);
  MPI_Finalize();
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "next_token: %s\n", error.what());
  MPI_Abort(MPI_COMM_WORLD, 1);  // the other ranks would wait for this one for ever
}
