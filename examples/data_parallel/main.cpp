// LeNet across MPI ranks. Each takes its slice of one order, and the gradients are averaged.
//
//   mpirun -n 2 data_parallel --batch-size 50 --checkpoint run.ckpt

#include <mpi.h>

#include <CLI/CLI.hpp>
#include <array>
#include <cstdio>
#include <stoker/stoker.hpp>

#include "data_parallel/checkpoint.hpp"
#include "data_parallel/shard.hpp"
#include "lenet/training.hpp"

namespace lenet {
namespace {

struct Job {
  std::string data = bundled_digits();
  std::string checkpoint;
  int batch_size = 50;
  int iterations = 120;
  int checkpoint_every = 20;
  double least_accuracy = 0;
  bool cpu = false;
  bool skip_evaluation = false;
};

Score sum_over_ranks(Score score) {
  std::array totals = {score.loss, score.correct, score.samples};
  MPI_Allreduce(MPI_IN_PLACE, totals.data(), totals.size(), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return {totals[0], totals[1], totals[2]};
}

// Ranks are weighted by their samples, since an epoch's last step may not be shared evenly.
Score average_gradients(Model& model) {
  const Score mine = model.score();
  const Score all = sum_over_ranks(mine);
  std::vector<float> gradient = model.read(Model::Part::gradient);
  for (float& value : gradient) value *= static_cast<float>(mine.samples / all.samples);
  MPI_Allreduce(MPI_IN_PLACE, gradient.data(), Model::kParameters, MPI_FLOAT, MPI_SUM,
                MPI_COMM_WORLD);
  model.write(Model::Part::gradient, gradient);
  return all;
}

// Returns the iterations done so far. The file must be on a file system that all ranks share.
int resume(const Job& job, Model& model, stoker::Loader& loader) {
  const std::optional<parallel::Checkpoint> saved =
      job.checkpoint.empty() ? std::nullopt : parallel::load(job.checkpoint, Model::kParameters);
  if (!saved) return 0;
  model.write(Model::Part::weights, saved->weights);
  model.write(Model::Part::velocity, saved->velocity);
  loader.load_state(saved->loader_state);
  return saved->iteration;
}

int run(const Job& job) {
  const stoker::Shard shard = parallel::my_shard();
  const auto device =
      job.cpu ? stoker::Device::cpu() : stoker::Device::for_local_rank(shard.local_rank);
  std::printf("rank %d of %d on %s\n", shard.rank, shard.world_size, device.name().c_str());
  Model model(device, job.batch_size, 1);
  const stoker::LoaderOptions options{.batch_size = job.batch_size,
                                      .seed = 1,
                                      .transforms = {to_input()},
                                      .device = device,
                                      .stream = model.stream(),
                                      .shard = shard};
  const auto [train, validation] = open_digits(job.data, "train").split(0.9, 1);
  stoker::Loader loader(train, options);

  const int done = resume(job, model, loader);
  if (shard.rank == 0 && done > 0) std::printf("resumed after iteration %d\n", done);
  for (int iteration = done + 1; iteration <= job.iterations; ++iteration) {
    const stoker::Batch batch = loader.next();
    model.forward(batch);
    model.backward();
    const Score score = average_gradients(model);
    model.update(kCaffeSolver.step_at(iteration - 1), kCaffeSolver.bias_factor);
    if (shard.rank != 0) continue;
    std::printf("iteration %d loss %.7f\n", iteration, score.mean_loss());
    if (!job.checkpoint.empty() &&
        (iteration % job.checkpoint_every == 0 || iteration == job.iterations)) {
      parallel::save({iteration, loader.save_state(), model.read(Model::Part::weights),
                      model.read(Model::Part::velocity)},
                     job.checkpoint);
    }
  }

  if (job.skip_evaluation) return 0;
  const auto report = [&](const char* name, const stoker::Dataset& data) {
    stoker::Loader pass(data, options);
    const Score score = sum_over_ranks(evaluate(model, pass));
    if (shard.rank == 0) {
      std::printf("%s accuracy %.2f%% on %.0f samples\n", name, 100 * score.accuracy(),
                  score.samples);
    }
    return score.accuracy();
  };
  report("validation", validation);
  return report("test", open_digits(job.data, "t10k")) >= job.least_accuracy ? 0 : 1;
}

}  // namespace
}  // namespace lenet

int main(int argc, char** argv) try {
  lenet::Job job;
  CLI::App app("Trains LeNet on MNIST across MPI ranks.");
  app.option_defaults()->always_capture_default();
  app.add_option("--data", job.data, "A folder with MNIST's four IDX files");
  app.add_option("--batch-size", job.batch_size, "For one rank")->check(CLI::Range(1, 10'000));
  app.add_option("--iterations", job.iterations, "In all, resumed ones included");
  app.add_option("--checkpoint", job.checkpoint,
                 "A file to save to, and to resume from if it exists");
  app.add_option("--checkpoint-every", job.checkpoint_every, "Iterations")
      ->check(CLI::PositiveNumber);
  app.add_option("--least-accuracy", job.least_accuracy, "Fail below this share");
  app.add_flag("--cpu", job.cpu, "Leave GPUs alone");
  app.add_flag("--skip-evaluation", job.skip_evaluation, "Only train");
  CLI11_PARSE(app, argc, argv);

  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  const int status = lenet::run(job);
  MPI_Finalize();
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "data_parallel: %s\n", error.what());
  MPI_Abort(MPI_COMM_WORLD, 1);  // the other ranks would wait for this one for ever
}
