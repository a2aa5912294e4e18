#include "core/machine.hpp"

#include <gtest/gtest.h>

#include "support/files.hpp"

namespace stoker::test {
namespace {

class Machine : public testing::Test {
 protected:
  void write(const std::string& name, const char* contents) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    folder_.write(name, contents);
  }

  Folder folder_;
  std::filesystem::path root_ = folder_ / "";
  int cores_ = usable_cores(root_);
};

TEST_F(Machine, HasTheTightestLimitsOfAGroupAndItsAncestors) {
  write("proc/self/cgroup", "0::/job/step:1\n");
  write("sys/fs/cgroup/job/step:1/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/job/step:1/memory.max", "5000\n");
  write("sys/fs/cgroup/job/memory.max", "max\n");
  EXPECT_EQ(usable_cores(root_), cores_);
  EXPECT_EQ(host_memory_allowed(root_), 5000);

  write("sys/fs/cgroup/job/cpu.max", "150000 100000\n");
  EXPECT_EQ(usable_cores(root_), std::min(cores_, 2));
  write("sys/fs/cgroup/cpu.max", "50000 100000\n");
  EXPECT_EQ(usable_cores(root_), 1);
}

TEST_F(Machine, ReadsControlGroupsOfVersion1) {
  write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n3:memory:/job\n");
  write("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  EXPECT_EQ(usable_cores(root_), cores_);
  EXPECT_EQ(host_memory_allowed(root_), 5000);

  write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(usable_cores(root_), 1);
}

TEST_F(Machine, HasAvailableWhatItsGroupHasLeftAndCouldEvict) {
  write("proc/self/cgroup", "0::/job\n");
  write("sys/fs/cgroup/job/memory.max", "9000\n");
  write("sys/fs/cgroup/job/memory.current", "8000\n");
  write("sys/fs/cgroup/job/memory.stat",
        "anon 5000\nfile 3000\nactive_file 500\ninactive_file 1500\n");
  EXPECT_EQ(host_memory_available(root_), 3000);
  write("sys/fs/cgroup/job/memory.high", "5000\n");
  EXPECT_EQ(host_memory_available(root_), 0);

  write("proc/self/cgroup", "3:memory:/job\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9000\n");
  write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "7000\n");
  write("sys/fs/cgroup/memory/job/memory.stat",
        "active_file 1\ntotal_active_file 100\ntotal_inactive_file 200\n");
  EXPECT_EQ(host_memory_available(root_), 2300);
}

TEST_F(Machine, CountsThePageCacheAsAvailable) {
  write("proc/meminfo", "MemTotal: 9 kB\nMemFree: 1 kB\nMemAvailable:    4 kB\n");
  EXPECT_EQ(host_memory_available(root_), 4096);
}

}  // namespace
}  // namespace stoker::test
