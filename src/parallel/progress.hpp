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
    struct Moment {
        std::size_t done = 0;
        double seconds = 0;
    };

    bool shown_;
    bool terminal_;
    bool bar_drawn_ = false;
    std::mutex mutex_;
    std::string name_;
    /// The pace is taken since `earlier_`: first tasks can be slow, and a resumed job passes over finished ones at
    /// once.
    Moment earlier_;
    Moment later_;
    Stopwatch run_;
    Stopwatch job_;
    Stopwatch silence_;
};

}  // namespace pathmine
