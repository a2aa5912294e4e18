#include <array>
#include <charconv>
#include <cstdlib>
#include <optional>

#include "core/text.hpp"
#include "stoker/error.hpp"
#include "stoker/loader_options.hpp"

namespace stoker {
namespace {

struct Launcher {
  const char* rank;
  const char* world_size;
  const char* local_rank;
};

// Innermost first: under `srun torchrun`, Slurm's variables describe the launchers, not the ranks.
constexpr std::array<Launcher, 3> kLaunchers = {{
    {"RANK", "WORLD_SIZE", "LOCAL_RANK"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
}};

// sbatch sets SLURM_PROCID and SLURM_NTASKS for its one process. Only srun sets the step's count.
constexpr Launcher kSrun = {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"};

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

template <class... Parts>
[[noreturn]] void refuse_variables(const Parts&... parts) {
  throw OptionError(
      str("Shard::from_environment: ", parts..., ". Mend the variables, or set `shard` yourself."));
}

std::optional<int> number_in(const char* name) {
  const std::string_view text = variable(name);
  if (text.empty()) return std::nullopt;
  int number = -1;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || number < 0) {
    refuse_variables(name, " is ", in_quotes(text), ", not a count");
  }
  return number;
}

// An interactive shell from salloc is a step too, with an id past those of real steps.
bool inside_srun() {
  constexpr std::int64_t kLastRealStep = 0xfffffff0;
  const std::string_view text = variable("SLURM_STEP_ID");
  std::int64_t step = 0;
  std::from_chars(text.data(), text.data() + text.size(), step);
  return !variable(kSrun.world_size).empty() && step >= 0 && step <= kLastRealStep;
}

Shard read_shard(const Launcher& launcher) {
  const std::optional<int> rank = number_in(launcher.rank);
  const std::optional<int> world_size = number_in(launcher.world_size);
  if (!rank || !world_size) {
    refuse_variables(rank ? launcher.rank : launcher.world_size, " is set, but ",
                     rank ? launcher.world_size : launcher.rank, " is not");
  }
  if (*rank >= *world_size) {
    refuse_variables(launcher.rank, " is ", *rank, ", but ", launcher.world_size, " is only ",
                     *world_size);
  }
  // `srun --mpi=pmi2` sets MPICH's rank and size, but gives the local rank only in its own way.
  std::optional<int> local_rank = number_in(launcher.local_rank);
  if (!local_rank && inside_srun()) {
    if (variable(kSrun.rank) == variable(launcher.rank)) {
      local_rank = number_in(kSrun.local_rank);
    } else if (variable(kSrun.world_size) == variable(launcher.world_size)) {
      // Exported once in a batch script, it would give every task the same shard.
      refuse_variables(launcher.rank, " is ", *rank, ", but ", kSrun.rank, " is ",
                       variable(kSrun.rank));
    }
  }
  if (local_rank >= world_size) {
    refuse_variables("the local rank is ", local_rank.value_or(0), ", but ", launcher.world_size,
                     " is only ", *world_size);
  }
  return {*rank, *world_size, local_rank.value_or(*rank)};
}

}  // namespace

Shard Shard::from_environment() {
  for (const Launcher& launcher : kLaunchers) {
    if (!variable(launcher.rank).empty() || !variable(launcher.world_size).empty()) {
      return read_shard(launcher);
    }
  }
  if (!variable("PMI_ID").empty() && !variable("PMI_PORT").empty()) {
    refuse_variables("MPICH's port mode gives no rank or size; MPI_Comm_rank and MPI_Comm_size do");
  }
  return inside_srun() ? read_shard(kSrun) : Shard{};
}

}  // namespace stoker
