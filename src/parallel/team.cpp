#include "parallel/team.hpp"

namespace pathmine {

Team::~Team() {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    posted_.notify_all();
}

void Team::run(std::size_t threads, const std::function<void(std::size_t)>& work) {
    std::unique_lock lock(mutex_);
    if (threads == 1 || work_ != nullptr) {  // A job inside a task stays on that task's thread.
        lock.unlock();
        return work(0);
    }
    while (threads_.size() + 1 < threads) threads_.emplace_back([this] { serve(); });
    work_ = &work;
    vacancies_ = threads - 1;
    lock.unlock();
    posted_.notify_all();
    work(0);
    lock.lock();
    vacancies_ = 0;
    finished_.wait(lock, [&] { return working_ == 0; });
    work_ = nullptr;
}

void Team::serve() {
    std::unique_lock lock(mutex_);
    while (true) {
        posted_.wait(lock, [&] { return vacancies_ > 0 || closing_; });
        if (closing_) return;
        const std::size_t thread = vacancies_--;
        ++working_;
        lock.unlock();
        (*work_)(thread);
        lock.lock();
        if (--working_ == 0) finished_.notify_one();
    }
}

}  // namespace pathmine
