#include "parallel/task_queue.hpp"

#include <algorithm>
#include <thread>

namespace pathmine {

TaskRange TaskQueue::pop(std::size_t count) {
    if (waiting_ == 0 || cancelled_) return {};
    TaskRange& front = ranges_.front();
    const TaskRange taken{front.first, std::min(front.end, front.first + count)};
    front.first = taken.end;
    waiting_ -= taken.end - taken.first;
    if (front.first == front.end) ranges_.pop_front();
    return taken;
}

std::optional<std::size_t> TaskQueue::take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return waiting_ > 0 || complete_ || cancelled_; });
    const TaskRange range = pop(1);
    changed_.notify_all();
    return range.first < range.end ? std::optional(range.first) : std::nullopt;
}

void TaskQueue::cancel() {
    const std::scoped_lock lock(mutex_);
    cancelled_ = true;
    changed_.notify_all();
}

void TaskQueue::serve(Transport& transport) {
    for (std::size_t asking = transport.ranks() - 1; asking > 0;) {
        const auto request = transport.poll_request();
        if (!request) {
            std::this_thread::sleep_for(std::chrono::microseconds(300));
            continue;
        }
        if (request->failed) cancel();
        std::unique_lock lock(mutex_);
        // Grants shrink with the work that is left: few messages at first, and an even finish.
        const TaskRange range = pop(std::max<std::size_t>(1, waiting_ / (16 * transport.ranks())));
        lock.unlock();
        transport.grant_tasks(request->rank, range);
        if (range.first == range.end) --asking;
    }
}

void TaskQueue::fetch(Transport& transport, std::size_t threads) {
    std::unique_lock lock(mutex_);
    while (!complete_) {
        changed_.wait(lock, [&] { return waiting_ < threads || cancelled_; });
        const bool failed = cancelled_;
        lock.unlock();
        const TaskRange range = transport.request_tasks(failed);
        lock.lock();
        complete_ = range.first == range.end;
        if (!complete_) ranges_.push_back(range);
        waiting_ += range.end - range.first;
        changed_.notify_all();
    }
}

}  // namespace pathmine
