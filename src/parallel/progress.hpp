#pragma once

#include <cstddef>
#include <mutex>
#include <string>

#include "pathmine/parallel/phase.hpp"

namespace pathmine {

/// Shows how far a long job is: a bar on a terminal, an occasional line in a log. Any thread may call it.
class Progress {
public:
    explicit Progress(bool shown);

    /// A job starts at `done` = 0 and ends at `done` = `tasks`.
    void show(const std::string& name, std::size_t done, std::size_t tasks);

private:
    bool shown_;
    bool terminal_;
    bool bar_drawn_ = false;
    std::mutex mutex_;
    std::string name_;
    std::size_t first_done_ = 0;  ///< A resumed job passes over its finished tasks in no time.
    Stopwatch run_;
    Stopwatch job_;
    Stopwatch silence_;
};

}  // namespace pathmine
