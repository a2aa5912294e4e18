#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>

#include "core/messages.hpp"
#include "stoker/loader_options.hpp"

namespace stoker {
namespace {

// The names of a launcher's variables. An empty name is of one that it does not have.
struct Launcher {
  const char* rank;
  const char* world_size;
  const char* local_rank;

  bool operator==(const Launcher&) const = default;
};

// sbatch sets SLURM_PROCID and SLURM_NTASKS for its one process. Only srun sets the step's count.
constexpr Launcher kSrun = {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"};

// Innermost first: under `srun torchrun`, Slurm's variables describe the launchers, not the ranks.
constexpr std::array<Launcher, 6> kLaunchersInsideSlurm = {{
    {"RANK", "WORLD_SIZE", "LOCAL_RANK"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"PMI_RANK", "PMI_SIZE", "PMI_LOCAL_RANK"},
    {"PALS_RANKID", "", "PALS_LOCAL_RANKID"},
}};
constexpr Launcher kPmix = {"PMIX_RANK", "", ""};

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_set(const char* name) { return !variable(name).empty(); }

template <class... Values>
[[noreturn]] void refuse_variables(FormatFor<Values...> why, const Values&... values) {
  throw option_error("from_environment: {}. Mend the variables, or set {} yourself.",
                     formatted(why, values...), Option("shard"));
}

std::optional<int> number_in(const char* name) {
  const std::string_view text = variable(name);
  if (text.empty()) return std::nullopt;
  int number = -1;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || number < 0) {
    refuse_variables("{} is {}, not a count", name, in_quotes(text));
  }
  return number;
}

// An interactive shell from salloc is a step too, with an id past those of real steps.
bool inside_srun() {
  constexpr std::int64_t kLastRealStep = 0xfffffff0;
  const std::string_view text = variable("SLURM_STEP_ID");
  std::int64_t step = 0;
  std::from_chars(text.data(), text.data() + text.size(), step);
  return is_set(kSrun.world_size) && step >= 0 && step <= kLastRealStep;
}

bool has_no_terminal(int process) {
  std::string status;
  std::getline(std::ifstream(formatted("/proc/{}/stat", process)), status);
  std::istringstream after_name(status.substr(status.rfind(')') + 1));
  std::string skipped;
  int terminal = -1;
  return after_name >> skipped >> skipped >> skipped >> skipped >> terminal && terminal == 0;
}

// In the shell of `srun --pty -n 4 bash`, every process looks like task 0 of 4. An srun started
// there passes SLURM_PTY_PORT on, but its tasks have no terminal.
bool inside_srun_shell() {
  if (!is_set("SLURM_PTY_PORT") || variable(kSrun.rank) != "0") return false;
  const std::optional<int> task = number_in("SLURM_TASK_PID");
  return !task || (*task != getpid() && !has_no_terminal(*task));
}

std::vector<Launcher> present_launchers() {
  std::vector present(kLaunchersInsideSlurm.begin(), kLaunchersInsideSlurm.end());
  // srun sets PMIx's rank too. One that differs is from a launcher inside the step.
  if (!inside_srun() || variable(kPmix.rank) != variable(kSrun.rank)) present.push_back(kPmix);
  if (inside_srun()) present.push_back(kSrun);
  std::erase_if(
      present, [](const Launcher& each) { return !is_set(each.rank) && !is_set(each.world_size); });
  return present;
}

// Job scripts often export the size alone. The rank is then that of the launcher which started as
// many.
const char* rank_variable(const std::vector<Launcher>& launchers) {
  const Launcher& inner = launchers.front();
  const auto found =
      std::ranges::find_if(launchers, [](const Launcher& each) { return is_set(each.rank); });
  if (found == launchers.end()) {
    refuse_variables("{} is set, but {} is not", inner.world_size, inner.rank);
  }
  if (!is_set(inner.world_size)) {
    refuse_variables("{} is set, but {} is not", inner.rank,
                     *inner.world_size != 0 ? inner.world_size : "WORLD_SIZE");
  }
  if (is_set(found->world_size) && number_in(found->world_size) != number_in(inner.world_size)) {
    refuse_variables("{} is {} and {} is not set, but {} is {}", inner.world_size,
                     variable(inner.world_size), inner.rank, found->world_size,
                     variable(found->world_size));
  }
  return found->rank;
}

// The launcher that tells the local rank of the process whose rank is in `rank`, if any does.
// `srun --mpi=pmi2`, for one, sets MPICH's rank and size but only its own local rank.
const Launcher* local_launcher(const std::vector<Launcher>& launchers, const char* rank) {
  const auto found = std::ranges::find_if(launchers, [&](const Launcher& each) {
    return is_set(each.local_rank) && variable(each.rank) == variable(rank);
  });
  return found != launchers.end() ? &*found : nullptr;
}

// For ranks that no launcher inside the step vouches for.
void check_against_srun(const char* rank, const char* world_size) {
  if (!inside_srun() || variable(kSrun.world_size) != variable(world_size)) return;
  if (variable(kSrun.rank) != variable(rank)) {
    // Exported once in a batch script, it would give every task the same shard.
    refuse_variables("{} is {}, but {} is {}", rank, variable(rank), kSrun.rank,
                     variable(kSrun.rank));
  }
  if (variable(world_size) != "1" && inside_srun_shell()) {
    refuse_variables(
        "this seems to be a lone process in the shell of `srun --pty`, which would get only 1 part "
        "in {} of the data. Start it with a launcher, or alone with RANK=0 WORLD_SIZE=1",
        variable(world_size));
  }
}

Shard read_shard(const std::vector<Launcher>& launchers) {
  const char* const rank = rank_variable(launchers);
  const char* const world_size = launchers.front().world_size;
  Shard shard{*number_in(rank), *number_in(world_size)};
  if (shard.rank >= shard.world_size) {
    refuse_variables("{} is {}, but {} is only {}", rank, shard.rank, world_size, shard.world_size);
  }
  const Launcher* local = local_launcher(launchers, rank);
  if (local == nullptr || *local == kSrun) check_against_srun(rank, world_size);
  shard.local_rank = local != nullptr ? *number_in(local->local_rank) : shard.rank;
  if (shard.local_rank >= shard.world_size) {
    refuse_variables("the local rank is {}, but {} is only {}", shard.local_rank, world_size,
                     shard.world_size);
  }
  return shard;
}

}  // namespace

Shard Shard::from_environment() {
  const std::vector<Launcher> launchers = present_launchers();
  if ((launchers.empty() || launchers.front() == kSrun) && is_set("PMI_ID") && is_set("PMI_PORT")) {
    refuse_variables("MPICH's port mode gives no rank or size; MPI_Comm_rank and MPI_Comm_size do");
  }
  return launchers.empty() ? Shard{} : read_shard(launchers);
}

}  // namespace stoker
