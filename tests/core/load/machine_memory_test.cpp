#include "core/load/machine_memory.h"

#include "tests/support/fixtures.h"

namespace ranklane::testing {

TEST_CASE("The memory limit of a Slurm job is found above the task's own control group") {
    const TempFolder root;
    CHECK_FALSE(controlGroupLimit(root.path()));

    root.write("proc/self/cgroup", "0::/slurm/job_7/task_0\n");
    root.write("sys/fs/cgroup/slurm/job_7/task_0/memory.max", "max\n");
    CHECK_FALSE(controlGroupLimit(root.path()));
    root.write("sys/fs/cgroup/slurm/memory.max", "9000\n");
    root.write("sys/fs/cgroup/slurm/job_7/memory.max", "4000\n");
    root.write("sys/fs/cgroup/slurm/job_8/memory.max", "1000\n");
    CHECK(controlGroupLimit(root.path()) == 4000U);
}

TEST_CASE("A container's memory limit is found under both versions of control groups") {
    const TempFolder root;
    root.write("proc/self/cgroup", "0::/\n");
    root.write("sys/fs/cgroup/memory.max", "5000\n");
    CHECK(controlGroupLimit(root.path()) == 5000U);

    // A container sees its own group at the top, whatever path the host gives it.
    root.write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n");
    root.write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1000\n");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n");
    CHECK(controlGroupLimit(root.path()) == 3000U);
}

}  // namespace ranklane::testing
