#include "parallel/resources.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace pathmine {
namespace {

namespace fs = std::filesystem;

// A limit on any ancestor binds too. Version 1 keeps each controller in a tree of its own.
std::vector<fs::path> control_groups() {
    std::vector<fs::path> groups;
    std::ifstream membership("/proc/self/cgroup");
    for (std::string line; std::getline(membership, line);) {
        const std::size_t first = line.find(':') + 1;
        const std::size_t second = line.find(':', first);
        fs::path group = fs::path("/sys/fs/cgroup") / line.substr(first, second - first);
        groups.push_back(group);
        for (const fs::path& part : fs::path(line.substr(second + 1)).relative_path()) groups.push_back(group /= part);
    }
    return groups;
}

double environment_number(const char* variable) {
    const char* text = std::getenv(variable);
    return text == nullptr ? 0 : std::strtod(text, nullptr);
}

double node_memory_bytes() {
    double limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    const auto lower_to = [&](double bytes) { limit = bytes > 0 ? std::min(limit, bytes) : limit; };
    lower_to(environment_number("SLURM_MEM_PER_NODE") * 0x1p20);
    lower_to(environment_number("SLURM_MEM_PER_CPU") * environment_number("SLURM_CPUS_ON_NODE") * 0x1p20);
    for (const fs::path& group : control_groups()) {
        for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
            if (double bytes = 0; std::ifstream(group / name) >> bytes) lower_to(bytes);
        }
    }
    return limit;
}

cpu_set_t allowed_cores() {
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    return allowed;
}

// A container may see every core and be allowed the time of a few.
double core_quota() {
    double cores = CPU_SETSIZE;
    for (const fs::path& group : control_groups()) {
        double quota = 0;
        double period = 0;
        if (std::ifstream(group / "cpu.max") >> quota >> period) cores = std::min(cores, std::ceil(quota / period));
    }
    return cores;
}

}  // namespace

void warn_if_pinned(std::size_t threads) {
    const double wanted = std::max(static_cast<double>(threads), environment_number("SLURM_CPUS_PER_TASK"));
    const cpu_set_t allowed = allowed_cores();
    if (wanted < 2 || CPU_COUNT(&allowed) > 1 || sysconf(_SC_NPROCESSORS_ONLN) < 2) return;
    fmt::print(stderr,
               "Warning: this rank is bound to one core, though it should have {}. Add --bind-to none to mpirun, or "
               "--cpus-per-task={} to srun.\n",
               wanted, wanted);
}

Resources fair_share(Transport& transport) {
    const cpu_set_t allowed = allowed_cores();
    std::vector<std::uint32_t> users(CPU_SETSIZE + 1, 1);  // The last entry counts the ranks.
    for (std::size_t core = 0; core < CPU_SETSIZE; ++core) users[core] = CPU_ISSET(core, &allowed) ? 1 : 0;
    transport.sum_on_node(users);

    double cores = 0;
    for (std::size_t core = 0; core < CPU_SETSIZE; ++core) cores += CPU_ISSET(core, &allowed) ? 1.0 / users[core] : 0;
    cores = std::min(cores, core_quota() / users.back());
    return {.threads = std::max<std::size_t>(1, static_cast<std::size_t>(cores + 1e-6)),
            .memory_bytes = static_cast<std::uint64_t>(node_memory_bytes() / users.back()),
            .limited = environment_number("SLURM_MEM_PER_NODE") + environment_number("SLURM_MEM_PER_CPU") > 0};
}

}  // namespace pathmine
