#include "parallel/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "pathmine/core/text.hpp"

namespace pathmine {

Progress::Progress(bool shown) : shown_(shown), terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::show(const std::string& name, std::size_t done, std::size_t tasks) {
    if (!shown_) return;
    const std::scoped_lock lock(mutex_);
    if (done == 0 || name != name_) {
        job_ = {};
        name_ = name;
    }
    if (job_.seconds() < 0.05) earlier_ = later_ = {done, job_.seconds()};
    if (job_.seconds() > 1.5 * later_.seconds && done > later_.done)
        earlier_ = std::exchange(later_, {done, job_.seconds()});
    if (done == tasks && std::exchange(bar_drawn_, false)) fmt::print(stderr, "\r\033[K");
    // Many short jobs, such as the iterations of a fit, have no time left to show, but should not look like a hang.
    if (done == tasks && silence_.seconds() > (terminal_ ? 10 : 60)) {
        fmt::print(stderr, "{}: running, after {}\n", name, format_duration(run_.seconds()));
        silence_ = {};
    }
    if (done <= earlier_.done || done == tasks || job_.seconds() < 1 || silence_.seconds() < (terminal_ ? 0.2 : 20))
        return;

    silence_ = {};
    const double share = static_cast<double>(done) / static_cast<double>(tasks);
    const std::string left = format_duration((job_.seconds() - earlier_.seconds) * static_cast<double>(tasks - done) /
                                             static_cast<double>(done - earlier_.done));
    if (terminal_) {
        const std::string bar(static_cast<std::size_t>(share * 20), '#');
        fmt::print(stderr, "\r\033[K{} [{:<20}] {} left", name, bar, left);
        bar_drawn_ = true;
    } else {
        fmt::print(stderr, "{}: {:.0f}%, {} left\n", name, 100 * share, left);
    }
}

}  // namespace pathmine
