#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <limits>
#include <optional>
#include <vector>

#include "parallel/keeper.hpp"
#include "parallel/progress.hpp"
#include "parallel/team.hpp"
#include "parallel/transport.hpp"
#include "pathmine/parallel/executor.hpp"

namespace pathmine {

template <class Action>
class AtExit {
public:
    explicit AtExit(Action action) : action_(std::move(action)) {}
    ~AtExit() { action_(); }
    AtExit(const AtExit&) = delete;
    AtExit& operator=(const AtExit&) = delete;

private:
    Action action_;
};

/// The failure of the least task, so that the message does not depend on the schedule.
struct FirstFailure {
    std::uint64_t task = std::numeric_limits<std::uint64_t>::max();
    std::exception_ptr thrown;
};

struct Executor::State {
    explicit State(const ExecutorOptions& options);

    /// Every collective call starts here. A rank that has failed, or was told to stop, comes here too; so it meets the
    /// others at whichever call they reach next, and nobody waits for it in vain.
    void agree(FirstFailure mine = {});
    /// Whether any rank says so.
    bool any(bool mine);

    Transport transport;
    Team team;
    Progress progress;
    bool backwards;
    std::size_t threads = 1;
    std::size_t workers = 1;
    std::uint64_t memory_bytes = 0;
    bool memory_is_reserved = false;
    std::exception_ptr agreed;  ///< The last failure that all ranks know of.
    std::vector<PhaseRecord> phases;
    std::atomic<bool> serial_step_is_alone = false;  ///< In a step of the coordinator, outside any job on its threads.
    double coordinator_seconds = 0;
    double threaded_seconds = 0;  ///< The part of that in such jobs.
    std::optional<Keeper> keeper;
};

}  // namespace pathmine
