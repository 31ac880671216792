#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>

#include "parallel/transport.hpp"

namespace pathmine {

/// The tasks that wait for one rank's threads. The coordinator's queue starts with all of a job's tasks; the other
/// ranks draw on it ahead of need.
class TaskQueue {
public:
    TaskQueue() = default;
    explicit TaskQueue(std::size_t tasks) : ranges_{{0, tasks}}, waiting_(tasks), complete_(true) {}

    /// The next task, or none at the job's end.
    std::optional<std::size_t> take();
    /// Drops the waiting tasks, after a failure.
    void cancel();

    /// The coordinator's side: answers the other ranks until each has been told that nothing is left.
    void serve(Transport& transport);
    /// Another rank's side: keeps a task in store for each thread.
    void fetch(Transport& transport, std::size_t threads);

private:
    TaskRange pop(std::size_t count);

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<TaskRange> ranges_;
    std::size_t waiting_ = 0;
    bool complete_ = false;
    bool cancelled_ = false;
};

}  // namespace pathmine
