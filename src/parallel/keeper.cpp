#include "parallel/keeper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <csignal>

namespace pathmine {
namespace {

std::atomic<bool> stop_requested = false;
const Stopwatch since_start;

}  // namespace

void request_stop() {
    stop_requested = true;
}

void catch_stop_signals() {
    struct sigaction action {};
    action.sa_handler = [](int) { request_stop(); };
    action.sa_flags = SA_RESTART;
    for (const int signal : {SIGUSR1, SIGTERM}) sigaction(signal, &action, nullptr);
}

Keeper::Keeper(const CheckpointOptions& options, bool is_coordinator)
    : options_(options), wait_seconds_(options.every_seconds) {
    if (is_coordinator) journal.emplace(options);
}

bool Keeper::stop_wanted() const {
    if (stop_requested || !options_.time_limit) return stop_requested;
    const double margin = std::min(60.0, *options_.time_limit / 10) + 2 * longest_save_;
    return since_start.seconds() > *options_.time_limit - margin;
}

void Keeper::saved(double seconds) {
    since_saved_ = {};
    longest_save_ = std::max(longest_save_, seconds);
    wait_seconds_ = std::max(options_.every_seconds, seconds * (options_.every_seconds > 0 ? 40 : 1));
}

void Keeper::stopped() {
    stop_requested = false;
}

std::string Keeper::next_key(const std::string& name) {
    Scope& scope = scopes_.back();
    return fmt::format("{}/{} {} {}.", scope.key, name, scope.seen[name]++, journal ? journal->inputs_tag() : "");
}

}  // namespace pathmine
