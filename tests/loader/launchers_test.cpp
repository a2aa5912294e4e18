#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/samples.hpp"

namespace stoker::test {
namespace {

// Rank, world size and local rank in an environment of just these variables.
Rows shard_given(std::vector<const char*> variables) {
  struct Restore {
    char** saved = environ;
    ~Restore() { environ = saved; }
  } restore;
  variables.push_back(nullptr);
  environ = const_cast<char**>(variables.data());
  const Shard shard = Shard::from_environment();
  return {shard.rank, shard.world_size, shard.local_rank};
}

TEST(Shards, ComeFromTheLaunchersVariables) {
  EXPECT_EQ(shard_given({}), (Rows{0, 1, 0}));
  EXPECT_EQ(shard_given({"RANK=5", "WORLD_SIZE=8", "LOCAL_RANK=1"}), (Rows{5, 8, 1}));
  EXPECT_EQ(shard_given({"OMPI_COMM_WORLD_RANK=3", "OMPI_COMM_WORLD_SIZE=4",
                         "OMPI_COMM_WORLD_LOCAL_RANK=1"}),
            (Rows{3, 4, 1}));
  EXPECT_EQ(shard_given({"PMI_RANK=2", "PMI_SIZE=3", "MPI_LOCALRANKID=0"}), (Rows{2, 3, 0}));
  EXPECT_EQ(shard_given({"SLURM_PROCID=6", "SLURM_STEP_NUM_TASKS=8", "SLURM_LOCALID=2"}),
            (Rows{6, 8, 2}));
}

TEST(Shards, AreNotFooledBySlurm) {
  EXPECT_EQ(shard_given({"SLURM_PROCID=0", "SLURM_NTASKS=8", "SLURM_LOCALID=0"}), (Rows{0, 1, 0}));
  EXPECT_EQ(shard_given({"SLURM_PROCID=0", "SLURM_STEP_NUM_TASKS=8", "SLURM_STEP_ID=4294967290"}),
            (Rows{0, 1, 0}));
  EXPECT_EQ(shard_given({"SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=2", "RANK=7", "WORLD_SIZE=8",
                         "LOCAL_RANK=3"}),
            (Rows{7, 8, 3}));
}

TEST(Shards, FromBrokenVariablesAreRefused) {
  EXPECT_THAT([] { shard_given({"RANK=1"}); }, fails_with<OptionError>("WORLD_SIZE is not"));
  EXPECT_THAT([] { shard_given({"RANK=x", "WORLD_SIZE=2"}); }, fails_with<OptionError>("\"x\""));
  EXPECT_THAT([] { shard_given({"RANK=2", "WORLD_SIZE=2"}); }, fails_with<OptionError>("only 2"));
  EXPECT_THAT(
      [] {
        shard_given({"RANK=1", "WORLD_SIZE=2", "LOCAL_RANK=7"});
      },
      fails_with<OptionError>("local rank is 7"));
  EXPECT_THAT(
      [] {
        shard_given({"RANK=0", "WORLD_SIZE=4", "SLURM_PROCID=2", "SLURM_STEP_NUM_TASKS=4"});
      },
      fails_with<OptionError>("SLURM_PROCID is 2"));
}

TEST(Shards, ComeFromPalsAndMvapich) {
  EXPECT_EQ(shard_given({"PMI_RANK=5", "PMI_SIZE=8", "PALS_RANKID=5", "PALS_LOCAL_RANKID=1"}),
            (Rows{5, 8, 1}));
  EXPECT_EQ(shard_given({"PMI_RANK=5", "PMI_SIZE=8", "PMI_LOCAL_RANK=1"}), (Rows{5, 8, 1}));
  EXPECT_EQ(shard_given({"PMI_SIZE=8", "PALS_RANKID=5", "PALS_LOCAL_RANKID=1"}), (Rows{5, 8, 1}));
  EXPECT_EQ(shard_given({"MV2_COMM_WORLD_RANK=5", "MV2_COMM_WORLD_SIZE=8", "PMI_ID=5", "PMI_PORT=1",
                         "MV2_COMM_WORLD_LOCAL_RANK=1"}),
            (Rows{5, 8, 1}));
}

TEST(Shards, NeedASizeWhereTheLauncherGivesNone) {
  for (const char* rank : {"PALS_RANKID=1", "PMIX_RANK=1"}) {
    EXPECT_THAT([&] { shard_given({rank}); }, fails_with<OptionError>("WORLD_SIZE is not"));
    EXPECT_EQ(shard_given({rank, "WORLD_SIZE=2"}), (Rows{1, 2, 1}));
  }
  EXPECT_EQ(
      shard_given({"PMIX_RANK=6", "SLURM_PROCID=6", "SLURM_STEP_NUM_TASKS=8", "SLURM_LOCALID=2"}),
      (Rows{6, 8, 2}));
}

TEST(Shards, OfAPmixLauncherInsideAStepAreNotTheSteps) {
  std::vector variables = {"PMIX_RANK=3", "SLURM_PROCID=0", "SLURM_STEP_NUM_TASKS=1",
                           "SLURM_LOCALID=0"};
  EXPECT_THAT([&] { shard_given(variables); }, fails_with<OptionError>("PMIX_RANK is set"));
  variables.push_back("WORLD_SIZE=4");
  EXPECT_EQ(shard_given(variables), (Rows{3, 4, 3}));
}

TEST(Shards, TakeSlurmsRankIfAScriptExportedOnlyTheSize) {
  const auto given = [](const char* size) {
    return shard_given({size, "SLURM_PROCID=6", "SLURM_STEP_NUM_TASKS=8", "SLURM_LOCALID=2"});
  };
  EXPECT_EQ(given("WORLD_SIZE=8"), (Rows{6, 8, 2}));
  EXPECT_THAT([&] { given("WORLD_SIZE=16"); },
              fails_with<OptionError>("SLURM_STEP_NUM_TASKS is 8"));
  EXPECT_THAT(
      [] {
        shard_given({"WORLD_SIZE=8", "SLURM_PROCID=0", "SLURM_NTASKS=8"});
      },
      fails_with<OptionError>("RANK is not"));
}

Rows shard_in_srun_shell(std::vector<const char*> variables) {
  variables.insert(variables.end(), {"SLURM_PTY_PORT=40000", "SLURM_PROCID=0", "SLURM_LOCALID=0",
                                     "SLURM_STEP_NUM_TASKS=4"});
  return shard_given(variables);
}

// Stands for a task of srun's: a process in a session of its own, with a terminal or without.
class SlurmTask {
 public:
  explicit SlurmTask(bool on_terminal) : terminal_(posix_openpt(O_RDWR | O_NOCTTY)) {
    EXPECT_EQ(unlockpt(terminal_), 0);
    const char* name = ptsname(terminal_);
    process_ = fork();
    if (process_ == 0) {
      setsid();
      if (on_terminal) ::open(name, O_RDWR);
      _exit(raise(SIGSTOP));
    }
    waitpid(process_, nullptr, WUNTRACED);
    variable_ = "SLURM_TASK_PID=" + std::to_string(process_);
  }
  ~SlurmTask() {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
    close(terminal_);
  }
  SlurmTask(const SlurmTask&) = delete;
  SlurmTask& operator=(const SlurmTask&) = delete;

  [[nodiscard]] const char* variable() const { return variable_.c_str(); }

 private:
  int terminal_;
  pid_t process_ = 0;
  std::string variable_;
};

TEST(Shards, OfALoneProcessInSrunsShellAreRefused) {
  const SlurmTask shell(true);
  for (const auto& more : std::vector<std::vector<const char*>>{
           {}, {shell.variable()}, {"PMI_RANK=0", "PMI_SIZE=4"}, {"WORLD_SIZE=4"}}) {
    EXPECT_THAT([&] { shard_in_srun_shell(more); }, fails_with<OptionError>("RANK=0 WORLD_SIZE=1"));
  }
  EXPECT_EQ(shard_in_srun_shell({"RANK=0", "WORLD_SIZE=1"}), (Rows{0, 1, 0}));
  EXPECT_EQ(shard_in_srun_shell({"SLURM_STEP_NUM_TASKS=1"}), (Rows{0, 1, 0}));
}

TEST(Shards, OfALauncherInSrunsShellWin) {
  EXPECT_EQ(shard_in_srun_shell({"RANK=0", "WORLD_SIZE=4", "LOCAL_RANK=0"}), (Rows{0, 4, 0}));
  EXPECT_EQ(shard_in_srun_shell({"PMI_RANK=3", "PMI_SIZE=4", "MPI_LOCALRANKID=3"}),
            (Rows{3, 4, 3}));
  EXPECT_EQ(shard_in_srun_shell({"SLURM_PROCID=2", "SLURM_LOCALID=2"}), (Rows{2, 4, 2}));
  EXPECT_EQ(shard_in_srun_shell({SlurmTask(false).variable()}), (Rows{0, 4, 0}));
  const std::string itself = "SLURM_TASK_PID=" + std::to_string(getpid());
  EXPECT_EQ(shard_in_srun_shell({itself.c_str()}), (Rows{0, 4, 0}));
}

}  // namespace
}  // namespace stoker::test
