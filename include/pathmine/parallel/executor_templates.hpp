#pragma once

#include "pathmine/parallel/executor.hpp"

// The typed calls of the executor, in terms of its calls on bytes. A rank's own values are moved, never encoded.
namespace pathmine {

template <class Value>
void Executor::broadcast(Value& value) {
    if (ranks() == 1) return;
    Bytes bytes = is_coordinator() ? to_bytes(value) : Bytes{};
    broadcast_bytes(bytes);
    if (!is_coordinator()) value = from_bytes<Value>(bytes);
}

template <class Step>
auto Executor::from_coordinator(const Step& step) {
    std::decay_t<std::invoke_result_t<Step>> value{};
    on_coordinator([&] { value = step(); });
    broadcast(value);
    return value;
}

template <class Value>
std::vector<Value> Executor::gather(Value value) {
    std::vector<Bytes> parts = gather_bytes(is_coordinator() ? Bytes{} : to_bytes(value));
    std::vector<Value> values;
    if (is_coordinator()) values.push_back(std::move(value));
    for (std::size_t r = 1; r < parts.size(); ++r) values.push_back(from_bytes<Value>(std::exchange(parts[r], {})));
    return values;
}

template <class Value>
std::vector<Value> Executor::all_gather(Value value) {
    std::vector<Value> values = gather(std::move(value));
    broadcast(values);
    return values;
}

template <class Value, class Merge>
void Executor::combine(Value& value, const Merge& merge) {
    combine_bytes([&] { return to_bytes(value); },
                  [&](const Bytes& bytes) {
                      auto from = from_bytes<Value>(bytes);
                      merge(value, from);
                  });
}

template <class Value>
std::vector<Value> Executor::exchange(std::vector<Value> outgoing) {
    std::vector<Bytes> parts(ranks());
    for (std::size_t r = 0; r < ranks(); ++r) {
        if (r != rank()) parts[r] = to_bytes(std::exchange(outgoing[r], {}));
    }
    parts = exchange_bytes(std::move(parts));
    for (std::size_t r = 0; r < ranks(); ++r) {
        if (r != rank()) outgoing[r] = from_bytes<Value>(std::exchange(parts[r], {}));
    }
    return outgoing;
}

template <class Value, class Step>
void Executor::repeat(const std::string& name, Value& state, const Step& step) {
    run_steps(
        name, [&](Archive& archive) { archive(state); }, step);
}

template <class Compute>
auto Executor::remember(const std::string& name, const Compute& compute) {
    std::decay_t<std::invoke_result_t<Compute>> value{};
    repeat(name, value, [&] {
        value = compute();
        return false;
    });
    return value;
}

/// `result()` takes what `partial.gather()` has left on the coordinator.
template <class Gather>
auto Executor::run_job(const Job& job, const Task& task, const PartialResult& partial, const Gather& result) {
    const auto run = [&] {
        job.resumable ? for_each(job, task, partial) : for_each(job, task);
        partial.gather();
        auto value = result();
        broadcast(value);
        return value;
    };
    return job.resumable ? remember(job.name, run) : run();
}

template <class Compute>
auto Executor::map(const Job& job, const Compute& compute) {
    using Result = std::decay_t<std::invoke_result_t<Compute, std::size_t>>;
    using Numbered = std::vector<std::vector<std::pair<std::size_t, Result>>>;
    Numbered by_thread(threads());
    std::vector<Result> results(is_coordinator() ? job.tasks : 0);
    const auto collect = [&] {
        for (Numbered& of_rank : gather(std::exchange(by_thread, Numbered(threads())))) {
            for (auto& of_thread : of_rank) {
                for (auto& [task, result] : of_thread) results[task] = std::move(result);
            }
        }
    };
    return run_job(
        job, [&](std::size_t task, std::size_t thread) { by_thread[thread].emplace_back(task, compute(task)); },
        {collect, [&](Archive& archive) { archive(results); }}, [&] { return std::move(results); });
}

template <class Value, class Add, class Merge>
Value Executor::reduce(const Job& job, const Value& zero, const Add& add, const Merge& merge) {
    std::vector<Value> by_thread(threads(), zero);
    const auto collect = [&] {
        for (; by_thread.size() > 1; by_thread.pop_back()) merge(by_thread.front(), by_thread.back());
        combine(by_thread.front(), merge);
        if (!job.resumable) return;
        by_thread.resize(is_coordinator() ? 1 : 0, zero);
        by_thread.resize(threads(), zero);
    };
    return run_job(
        job, [&](std::size_t task, std::size_t thread) { add(task, by_thread[thread]); },
        {collect, [&](Archive& archive) { archive(by_thread.front()); }}, [&] { return std::move(by_thread.front()); });
}

template <class Produce, class Consume>
void Executor::stream(const Job& job, const Produce& produce, const Consume& consume, const Transfer& consumed) {
    using Result = std::decay_t<std::invoke_result_t<Produce, std::size_t>>;
    const std::size_t share = std::max<std::size_t>(1, workers() / ranks());
    // A rank that has sent its results starts on the next round while the coordinator consumes them.
    const Stint stint = [&](std::span<std::uint8_t> done, const std::function<bool()>& pause_wanted) {
        bool pause = false;
        for (std::size_t next = std::ranges::find(done, 0) - done.begin(); next < job.tasks && !pause;) {
            show_progress(job, next);
            const std::size_t first = std::min(job.tasks, next + rank() * share);
            std::vector<Result> mine(std::min(share, job.tasks - first));
            for_each_here(mine.size(), [&](std::size_t i, std::size_t) { mine[i] = produce(first + i); });
            pause = any(pause_wanted());
            std::size_t task = next;
            for (auto& of_rank : gather(std::move(mine))) {
                for (Result& result : of_rank) serially([&] { consume(task++, result); });
            }
            for (const std::size_t end = std::min(job.tasks, next + share * ranks()); next < end; ++next)
                done[next] = 1;
        }
    };
    on_every_rank([&] {
        std::vector<std::uint8_t> done(job.tasks);
        consumed ? run_with_pauses(job, {[] {}, consumed}, stint) : stint(done, [] { return false; });
    });
    show_progress(job, job.tasks);
}

}  // namespace pathmine
