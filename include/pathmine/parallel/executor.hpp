#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "pathmine/core/bytes.hpp"
#include "pathmine/parallel/checkpoints.hpp"
#include "pathmine/parallel/phase.hpp"

namespace pathmine {

/// Joins the other ranks for as long as it lives, if a launcher started this process. A program makes one, in main.
class Launch {
public:
    /// @throws InputError if Slurm started several copies that cannot reach each other.
    Launch();
    ~Launch();

    /// Whether this is rank 0, or the only process.
    [[nodiscard]] static bool is_coordinator();

private:
    struct State;
    std::unique_ptr<State> state_;
};

struct ExecutorOptions {
    std::size_t threads = 0;         ///< Per rank; 0 is this rank's share of the cores that it may use.
    std::uint64_t memory_bytes = 0;  ///< Per rank; 0 is this rank's share of the Slurm, cgroup or machine limit.
    bool progress = false;           ///< Report long jobs on standard error.
    bool alone = false;              ///< Ignore the other ranks, as for work inside one task.
    bool backwards = false;          ///< Run tasks last to first: an awkward schedule, for tests.
};

enum class Placement : std::uint8_t {
    any,    ///< Handed out as ranks become free.
    owner,  ///< Task t runs on rank t % ranks, where its shard or cached tile lies. Also the cheaper for short jobs.
};

struct Job {
    std::string name;  ///< Shown with its progress.
    std::size_t tasks = 0;
    Placement placement = Placement::any;
    /// For `map` and `reduce`: finished tasks are checkpointed. A task must then do nothing but give its result, and
    /// mean the same whatever the ranks, threads and budget.
    bool resumable = false;
};

/// Runs tasks on threads and ranks. Every rank runs the same analysis, and makes the same collective calls in the same
/// order; only task numbers and results (see core/bytes.hpp) travel. What a task or step throws on one rank is thrown
/// on all. Calls are collective unless they say otherwise, and are never made from inside a task.
class Executor {
public:
    /// Receives the task's number, and a number below `threads()` that no other running task of this rank has.
    using Task = std::function<void(std::size_t task, std::size_t thread)>;

    explicit Executor(const ExecutorOptions& options = {});
    ~Executor();

    [[nodiscard]] std::size_t rank() const;
    [[nodiscard]] std::size_t ranks() const;
    [[nodiscard]] bool is_coordinator() const { return rank() == 0; }
    [[nodiscard]] bool owns(std::size_t task) const { return task % ranks() == rank(); }
    /// Of this rank.
    [[nodiscard]] std::size_t threads() const;
    /// The threads of all ranks.
    [[nodiscard]] std::size_t workers() const;
    /// The budget of each rank; the same on all.
    [[nodiscard]] std::uint64_t memory_bytes() const;
    /// What is left of the budget on the fullest rank.
    [[nodiscard]] std::uint64_t free_bytes();
    /// Whether the user or a scheduler set the budget. If not, it is the whole machine, which others may need.
    [[nodiscard]] bool memory_is_reserved() const;
    /// Refuses a job that needs more than is left of the budget. @throws InputError with the budget that would do.
    void require_memory(std::uint64_t bytes);

    /// Runs each task once, on some thread of some rank.
    void for_each(const Job& job, const Task& task);
    /// The same, but a checkpoint can hold the job half done. Task numbers must not depend on the ranks.
    void for_each(const Job& job, const Task& task, const PartialResult& partial);
    /// Runs all the tasks on this rank's threads. Not collective.
    void for_each_here(std::size_t tasks, const Task& task);

    /// `compute(t)` for each task, in task order, on every rank. Add floating-point results in that order.
    template <class Compute>
    auto map(const Job& job, const Compute& compute);
    /// `add(t, state)` for each task, into a copy of `zero` for each thread; `merge(into, from)` then joins the copies
    /// in no fixed order, so both must be exact (integers, minima). Every rank gets the result.
    template <class Value, class Add, class Merge>
    Value reduce(const Job& job, const Value& zero, const Add& add, const Merge& merge);
    /// Passes `produce(t)` to `consume(t, result)` on the coordinator, in task order, holding one result a thread.
    /// With `consumed`, which transfers all that `consume` has built up, the job is resumable.
    template <class Produce, class Consume>
    void stream(const Job& job, const Produce& produce, const Consume& consume, const Transfer& consumed = {});

    /// Saves the resumable parts of `work` now and then, and takes up what an earlier run of it saved.
    /// @throws Stopped after a signal or ahead of the time limit, once that is saved too.
    void with_checkpoints(const CheckpointOptions& options, const std::function<void()>& work);
    /// Calls `step()` until it returns false. `state`, which is the same on every rank, is all that one step passes to
    /// the next or leaves behind; a resumed run loads it and skips the finished steps.
    template <class Value, class Step>
    void repeat(const std::string& name, Value& state, const Step& step);
    /// `compute()`, which gives every rank the same and leaves nothing else behind; or what an earlier run computed.
    template <class Compute>
    auto remember(const std::string& name, const Compute& compute);

    /// Runs a step that may fail on some ranks only.
    void on_every_rank(const std::function<void()>& step);
    void on_coordinator(const std::function<void()>& step);
    /// Runs `step` on the coordinator and gives every rank its result.
    template <class Step>
    auto from_coordinator(const Step& step);

    /// Adds count vectors over the ranks, in place.
    void sum(std::span<std::uint64_t> counts);
    void sum(std::span<std::uint32_t> counts);
    /// Each rank's value, in rank order, on the coordinator; nothing elsewhere.
    template <class Value>
    std::vector<Value> gather(Value value);
    template <class Value>
    std::vector<Value> all_gather(Value value);
    /// Joins the ranks' values by `merge(into, from)` up a tree, so that the coordinator receives few of them. Only its
    /// `value` means anything afterwards.
    template <class Value, class Merge>
    void combine(Value& value, const Merge& merge);
    /// Sends `outgoing[r]` to rank r, and returns what each rank sent here.
    template <class Value>
    std::vector<Value> exchange(std::vector<Value> outgoing);

    /// Times a step for run.json until the result is dropped; an inner phase's time is left out. Not collective.
    [[nodiscard]] Phase phase(std::string name);
    [[nodiscard]] const std::vector<PhaseRecord>& phases() const;

private:
    /// Runs the tasks that are not `done`, and marks them, until its second argument asks for a pause.
    using Stint = std::function<void(std::span<std::uint8_t> done, const std::function<bool()>& pause_wanted)>;

    /// A task that returns false ends the job early.
    void run_tasks(const Job& job, const std::function<bool(std::size_t, std::size_t)>& task);
    void run_with_pauses(const Job& job, const PartialResult& partial, const Stint& stint);
    void run_steps(const std::string& name, const Transfer& state, const std::function<bool()>& step);
    template <class Gather>
    auto run_job(const Job& job, const Task& task, const PartialResult& partial, const Gather& result);
    void serially(const std::function<void()>& step);
    bool any(bool mine);
    void broadcast_bytes(Bytes& bytes);
    void combine_bytes(const std::function<Bytes()>& encode, const std::function<void(const Bytes&)>& absorb);
    std::vector<Bytes> gather_bytes(Bytes bytes);
    std::vector<Bytes> exchange_bytes(std::vector<Bytes> outgoing);
    void show_progress(const Job& job, std::size_t done);
    template <class Value>
    void broadcast(Value& value);

    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace pathmine

#include "pathmine/parallel/executor_templates.hpp"
