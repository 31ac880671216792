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

template <class Compute>
auto Executor::map(const Job& job, const Compute& compute) {
    using Result = std::decay_t<std::invoke_result_t<Compute, std::size_t>>;
    std::vector<std::vector<std::pair<std::size_t, Result>>> by_thread(threads());
    for_each(job, [&](std::size_t task, std::size_t thread) { by_thread[thread].emplace_back(task, compute(task)); });
    std::vector<Result> results(job.tasks);
    for (auto& of_rank : all_gather(std::move(by_thread))) {
        for (auto& of_thread : of_rank) {
            for (auto& [task, result] : of_thread) results[task] = std::move(result);
        }
    }
    return results;
}

template <class Value, class Add, class Merge>
Value Executor::reduce(const Job& job, const Value& zero, const Add& add, const Merge& merge) {
    const auto merged = [&](std::vector<Value> values) {
        for (std::size_t i = 1; i < values.size(); ++i) merge(values.front(), values[i]);
        return values.empty() ? Value{} : std::move(values.front());
    };
    std::vector<Value> by_thread(threads(), zero);
    for_each(job, [&](std::size_t task, std::size_t thread) { add(task, by_thread[thread]); });
    Value total = merged(gather(merged(std::move(by_thread))));
    broadcast(total);
    return total;
}

template <class Produce, class Consume>
void Executor::stream(const Job& job, const Produce& produce, const Consume& consume) {
    using Result = std::decay_t<std::invoke_result_t<Produce, std::size_t>>;
    const std::size_t share = std::max<std::size_t>(1, workers() / ranks());
    // A rank that has sent its results starts on the next round while the coordinator consumes them.
    on_every_rank([&] {
        for (std::size_t next = 0; next < job.tasks;) {
            show_progress(job, next);
            const std::size_t first = std::min(job.tasks, next + rank() * share);
            std::vector<Result> mine(std::min(share, job.tasks - first));
            for_each_here(mine.size(), [&](std::size_t i, std::size_t) { mine[i] = produce(first + i); });
            std::size_t task = next;
            for (auto& of_rank : gather(std::move(mine))) {
                for (Result& result : of_rank) consume(task++, result);
            }
            next += share * ranks();
        }
    });
    show_progress(job, job.tasks);
}

}  // namespace pathmine
