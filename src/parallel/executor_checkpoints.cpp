#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "parallel/executor_state.hpp"
#include "pathmine/core/errors.hpp"

// The executor's calls that save work and take it up again.
namespace pathmine {

void Executor::with_checkpoints(const CheckpointOptions& options, const std::function<void()>& work) {
    std::optional<Keeper>& keeper = state_->keeper;
    const AtExit forget([&] { keeper.reset(); });
    try {
        on_every_rank([&] { keeper.emplace(options, is_coordinator()); });
        on_every_rank(work);
    } catch (const Stopped&) {
        if (!keeper) throw;
        keeper->stop_deferred = true;
        Keeper::stopped();
        on_coordinator([&] {
            if (keeper->journal) keeper->journal->save();
            if (keeper->journal && !keeper->journal->can_save()) {
                throw std::runtime_error(
                    "stopped without a checkpoint, because an input is a pipe or has changed since it was read.");
            }
        });
        state_->agreed = std::current_exception();
        throw;
    }
}

void Executor::run_steps(const std::string& name, const Transfer& state, const std::function<bool()>& step) {
    if (!state_->keeper) {
        while (step()) {
        }
        return;
    }
    Keeper& keeper = *state_->keeper;
    const std::string key = keeper.next_key(name);
    std::uint64_t steps = 0;
    std::uint8_t more = 1;
    const Transfer everything = [&](Archive& archive) {
        archive(steps, more);
        state(archive);
    };
    const Bytes saved = from_coordinator([&] {
        Bytes bytes;
        if (keeper.journal) keeper.journal->load(key, [&](Archive& archive) { archive(bytes); });
        return bytes;
    });
    if (!saved.empty()) read_bytes(saved, everything);

    while (more != 0) {
        {
            keeper.enter(fmt::format("{}/{}", key, steps++));
            const AtExit leave([&] { keeper.leave(); });
            more = step() ? 1 : 0;
        }
        if (!keeper.journal) continue;
        keeper.journal->record(key, to_bytes(write_bytes(everything)));
        if (keeper.save_wanted()) {
            const Phase saving = phase("checkpoints");
            const Stopwatch watch;
            keeper.journal->save();
            keeper.saved(watch.seconds());
        }
    }
}

void Executor::run_with_pauses(const Job& job, const PartialResult& partial, const Stint& stint) {
    std::vector<std::uint8_t> done(job.tasks);
    if (!state_->keeper) return stint(done, [] { return false; });
    Keeper& keeper = *state_->keeper;
    const std::string key = keeper.next_key(fmt::format("{} of {}", job.name, job.tasks));
    std::vector<std::uint8_t> saved_done(job.tasks);
    const Transfer everything = [&](Archive& archive) {
        archive.copy(saved_done.data(), saved_done.size());
        partial.transfer(archive);
    };
    if (from_coordinator([&] { return keeper.journal && keeper.journal->load(key, everything); })) {
        done = from_coordinator([&] { return saved_done; });
    }

    const AtExit restore(
        [&keeper, before = std::exchange(keeper.stop_deferred, true)] { keeper.stop_deferred = before; });
    while (true) {
        std::atomic<bool> paused = false;
        stint(done, [&] { return keeper.save_wanted() ? paused = true : false; });
        if (!state_->any(paused)) return;

        const Phase saving = phase("checkpoints");
        const Stopwatch watch;
        for (const std::vector<std::uint8_t>& of_rank : gather(done)) {
            std::ranges::transform(of_rank, saved_done, saved_done.begin(), std::bit_or{});
        }
        done = from_coordinator([&] { return saved_done; });
        if (std::ranges::count(done, 0) == 0) return;
        partial.gather();
        on_coordinator([&] {
            if (keeper.journal) keeper.journal->save(key, everything);
        });
        keeper.saved(watch.seconds());
        if (state_->any(keeper.stop_wanted())) on_every_rank([] { throw Stopped(); });
    }
}

}  // namespace pathmine
