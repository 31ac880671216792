#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace pathmine {

/// A rank's threads. Unlike a team that meets at a barrier, it never waits for a thread that has not yet started on the
/// work, so short jobs stay short when other programs compete for the cores.
class Team {
public:
    Team() = default;
    ~Team();

    /// Calls `work(0)` here, and `work(thread)` on each of up to `threads` - 1 others that is ready before that call
    /// returns. `work` must not throw.
    void run(std::size_t threads, const std::function<void(std::size_t)>& work);

private:
    void serve();

    std::mutex mutex_;
    std::condition_variable posted_;
    std::condition_variable finished_;
    const std::function<void(std::size_t)>* work_ = nullptr;
    std::size_t vacancies_ = 0;
    std::size_t working_ = 0;
    bool closing_ = false;
    std::vector<std::jthread> threads_;  ///< Last, so that they end before what they use.
};

}  // namespace pathmine
