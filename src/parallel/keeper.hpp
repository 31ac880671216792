#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parallel/journal.hpp"
#include "pathmine/parallel/phase.hpp"

namespace pathmine {

/// Each rank's part in checkpoints: when to save, when to stop, and where in the run we are.
class Keeper {
public:
    Keeper(const CheckpointOptions& options, bool is_coordinator);

    /// Any thread may ask these.
    [[nodiscard]] bool stop_wanted() const;
    [[nodiscard]] bool save_wanted() const { return since_saved_.seconds() >= wait_seconds_ || stop_wanted(); }

    /// Restarts the clock after a save that took so long.
    void saved(double seconds);
    /// Forgets the request to stop, once the run has obeyed it.
    static void stopped();

    /// Names the next piece of work by the steps that it lies in, so that a rerun gives it the same name.
    [[nodiscard]] std::string next_key(const std::string& name);
    void enter(const std::string& key) { scopes_.push_back({key, {}}); }
    void leave() { scopes_.pop_back(); }

    std::optional<Journal> journal;  ///< On the coordinator.
    bool stop_deferred = false;      ///< The running job will stop by itself, once it has saved its part.

private:
    struct Scope {
        std::string key;
        std::map<std::string, std::uint64_t> seen;
    };

    CheckpointOptions options_;
    Stopwatch since_saved_;
    double wait_seconds_;
    double longest_save_ = 0;
    std::vector<Scope> scopes_ = {Scope{}};
};

}  // namespace pathmine
