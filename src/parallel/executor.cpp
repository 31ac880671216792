#include "pathmine/parallel/executor.hpp"

#include <array>
#include <mutex>
#include <new>
#include <thread>

#include "parallel/executor_state.hpp"
#include "parallel/resources.hpp"
#include "parallel/task_queue.hpp"
#include "pathmine/core/checked.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

constexpr std::uint64_t nothing = std::numeric_limits<std::uint64_t>::max();

/// An exception in a form that can travel.
struct Failure {
    enum class Kind : std::uint8_t { bad_input, stopped, other };
    Kind kind = Kind::other;
    std::string message;
    auto fields() { return std::tie(kind, message); }
};

Failure describe(const std::exception_ptr& thrown) {
    try {
        std::rethrow_exception(thrown);
    } catch (const InputError& error) {
        return {Failure::Kind::bad_input, error.what()};
    } catch (const Stopped&) {
        return {Failure::Kind::stopped, ""};
    } catch (const std::bad_alloc&) {
        return {Failure::Kind::other, "out of memory. Set --memory to what each rank can really have."};
    } catch (const std::exception& error) {
        return {Failure::Kind::other, error.what()};
    }
}

std::exception_ptr revive(const Failure& failure) {
    if (failure.kind == Failure::Kind::stopped) return std::make_exception_ptr(Stopped());
    if (failure.kind == Failure::Kind::bad_input) return std::make_exception_ptr(InputError("{}", failure.message));
    return std::make_exception_ptr(std::runtime_error(failure.message));
}

bool must_stop(const std::optional<Keeper>& keeper) {
    return keeper && !keeper->stop_deferred && keeper->stop_wanted();
}

/// Runs the queue's tasks on a team of threads.
FirstFailure drain(TaskQueue& queue, Team& team, std::size_t threads, const Executor::Task& task) {
    FirstFailure first;
    std::mutex mutex;
    team.run(threads, [&](std::size_t thread) {
        while (const auto next = queue.take()) {
            try {
                task(*next, thread);
            } catch (...) {
                queue.cancel();
                const std::scoped_lock lock(mutex);
                if (*next < first.task) first = {*next, std::current_exception()};
            }
        }
    });
    return first;
}

}  // namespace

Executor::State::State(const ExecutorOptions& options)
    : transport(options.alone), progress(options.progress && transport.rank() == 0), backwards(options.backwards) {
    const bool chosen = options.alone && options.threads > 0 && options.memory_bytes > 0;
    const Resources share = chosen ? Resources{} : fair_share(transport);
    threads = options.threads > 0 ? options.threads : share.threads;
    memory_bytes = transport.least(options.memory_bytes > 0 ? options.memory_bytes : share.memory_bytes);
    memory_is_reserved = transport.least(options.memory_bytes > 0 || share.limited ? 1 : 0) == 1;
    std::array<std::uint64_t, 1> total{threads};
    transport.sum(total);
    workers = total[0];
    if (options.progress && transport.rank() == 0) warn_if_pinned(threads);
}

void Executor::State::agree(FirstFailure mine) {
    if (!mine.thrown && must_stop(keeper)) mine = {0, std::make_exception_ptr(Stopped())};
    if (transport.ranks() == 1) {
        if (mine.thrown) std::rethrow_exception(mine.thrown);
        return;
    }
    const std::uint64_t first =
        transport.least(mine.thrown ? mine.task * transport.ranks() + transport.rank() : nothing);
    if (first == nothing) return;
    const std::size_t source = first % transport.ranks();
    Bytes bytes = source == transport.rank() ? to_bytes(describe(mine.thrown)) : Bytes{};
    transport.broadcast(bytes, source);
    agreed = revive(from_bytes<Failure>(bytes));
    std::rethrow_exception(agreed);
}

bool Executor::State::any(bool mine) {
    agree();
    return transport.least(mine ? 0 : 1) == 0;
}

Executor::Executor(const ExecutorOptions& options) : state_(std::make_unique<State>(options)) {}

Executor::~Executor() = default;

std::size_t Executor::rank() const {
    return state_->transport.rank();
}

std::size_t Executor::ranks() const {
    return state_->transport.ranks();
}

std::size_t Executor::threads() const {
    return state_->threads;
}

std::size_t Executor::workers() const {
    return state_->workers;
}

std::uint64_t Executor::memory_bytes() const {
    return state_->memory_bytes;
}

std::uint64_t Executor::free_bytes() {
    state_->agree();
    return state_->transport.least(memory_bytes() - std::min(memory_bytes(), resident_bytes()));
}

bool Executor::memory_is_reserved() const {
    return state_->memory_is_reserved;
}

void Executor::require_memory(std::uint64_t bytes) {
    if (bytes <= free_bytes()) return;
    // The margin covers what differs between two starts of the program.
    const std::uint64_t needed = std::ranges::max(all_gather(resident_bytes())) + bytes + bytes / 16 + (8U << 20U);
    throw InputError("this job needs {0} of memory per rank, but the budget is {1}. Allow it with --memory {0}.",
                     format_bytes(needed), format_bytes(memory_bytes()));
}

void Executor::for_each(const Job& job, const Task& task) {
    run_tasks(job, [&](std::size_t number, std::size_t thread) {
        if (must_stop(state_->keeper)) throw Stopped();
        task(number, thread);
        return true;
    });
}

void Executor::for_each(const Job& job, const Task& task, const PartialResult& partial) {
    run_with_pauses(job, partial, [&](std::span<std::uint8_t> done, const std::function<bool()>& pause_wanted) {
        run_tasks(job, [&](std::size_t number, std::size_t thread) {
            if (done[number] != 0) return true;
            task(number, thread);
            done[number] = 1;
            return !pause_wanted();
        });
    });
}

void Executor::run_tasks(const Job& job, const std::function<bool(std::size_t, std::size_t)>& task) {
    const bool handed_out = job.placement == Placement::any && ranks() > 1;
    const std::size_t stride = handed_out ? 1 : ranks();
    const std::size_t offset = handed_out ? 0 : rank();
    const std::size_t slots = divide_up(job.tasks - std::min(job.tasks, offset), stride);
    const auto task_in = [&](std::size_t slot) {
        return offset + stride * (state_->backwards ? slots - 1 - slot : slot);
    };

    TaskQueue queue = handed_out && !is_coordinator() ? TaskQueue() : TaskQueue(slots);
    std::jthread dispatcher;
    if (handed_out) {
        state_->agree();
        dispatcher = std::jthread(
            [&] { is_coordinator() ? queue.serve(state_->transport) : queue.fetch(state_->transport, threads()); });
    }
    show_progress(job, 0);
    FirstFailure failure = drain(queue, state_->team, std::clamp<std::size_t>(slots, 1, threads()),
                                 [&](std::size_t slot, std::size_t thread) {
                                     if (slot > 0) show_progress(job, slot * stride);
                                     if (!task(task_in(slot), thread)) queue.cancel();
                                 });
    if (handed_out) dispatcher.join();
    show_progress(job, job.tasks);
    if (failure.thrown) failure.task = task_in(failure.task);
    state_->agree(failure);
}

void Executor::for_each_here(std::size_t tasks, const Task& task) {
    const Stopwatch watch;
    const bool outermost = tasks > 1 && state_->serial_step_is_alone.exchange(false);
    TaskQueue queue(tasks);
    const FirstFailure failure =
        drain(queue, state_->team, std::clamp<std::size_t>(tasks, 1, threads()),
              [&](std::size_t slot, std::size_t thread) { task(state_->backwards ? tasks - 1 - slot : slot, thread); });
    if (outermost) state_->threaded_seconds += watch.seconds();
    if (outermost) state_->serial_step_is_alone = true;
    if (failure.thrown) std::rethrow_exception(failure.thrown);
}

void Executor::on_every_rank(const std::function<void()>& step) {
    FirstFailure failure;
    try {
        step();
    } catch (...) {
        if (std::current_exception() == state_->agreed) throw;
        failure = {0, std::current_exception()};
    }
    state_->agree(failure);
}

void Executor::on_coordinator(const std::function<void()>& step) {
    on_every_rank([&] {
        if (is_coordinator()) serially(step);
    });
}

void Executor::serially(const std::function<void()>& step) {
    if (state_->serial_step_is_alone.exchange(true)) return step();
    const Stopwatch watch;
    const AtExit leave([&] {
        state_->serial_step_is_alone = false;
        state_->coordinator_seconds += watch.seconds();
    });
    step();
}

bool Executor::any(bool mine) {
    return state_->any(mine);
}

void Executor::sum(std::span<std::uint64_t> counts) {
    state_->agree();
    state_->transport.sum(counts);
}

void Executor::sum(std::span<std::uint32_t> counts) {
    state_->agree();
    state_->transport.sum(counts);
}

void Executor::broadcast_bytes(Bytes& bytes) {
    state_->agree();
    state_->transport.broadcast(bytes, 0);
}

void Executor::combine_bytes(const std::function<Bytes()>& encode, const std::function<void(const Bytes&)>& absorb) {
    // Each level agrees first, so a rank whose merge fails leaves no partner waiting.
    for (std::size_t gap = 1; gap < ranks(); gap *= 2) {
        const bool sends = rank() % (2 * gap) == gap;
        const Bytes bytes = sends ? encode() : Bytes{};
        state_->agree();
        if (sends) state_->transport.send(bytes, rank() - gap);
        if (rank() % (2 * gap) == 0 && rank() + gap < ranks()) absorb(state_->transport.receive(rank() + gap));
    }
}

std::vector<Bytes> Executor::gather_bytes(Bytes bytes) {
    state_->agree();
    return state_->transport.gather(std::move(bytes));
}

std::vector<Bytes> Executor::exchange_bytes(std::vector<Bytes> outgoing) {
    state_->agree();
    return state_->transport.exchange(std::move(outgoing));
}

void Executor::show_progress(const Job& job, std::size_t done) {
    state_->progress.show(job.name, done, job.tasks);
}

Phase Executor::phase(std::string name) {
    const auto meter = [this, watch = Stopwatch()] {
        PhaseRecord spent = state_->transport.traffic();
        spent.seconds = watch.seconds();
        spent.coordinator_seconds = state_->coordinator_seconds;
        spent.serial_seconds = state_->coordinator_seconds - state_->threaded_seconds;
        return spent;
    };
    return {state_->phases, std::move(name), meter};
}

const std::vector<PhaseRecord>& Executor::phases() const {
    return state_->phases;
}

}  // namespace pathmine
