#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <new>

#include "arguments.hpp"
#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

constexpr int failed = 1;
constexpr int bad_input = 2;
constexpr int try_again = 75;

int report(int status, const char* message, bool speaks) {
    if (speaks) std::fprintf(stderr, "pathmine: %s\n", message);  // NOLINT(cert-err33-c): there is no one else to tell.
    return status;
}

/// Turns what `action` throws into one message and an exit status.
template <class Action>
int guarded(bool speaks, const Action& action) {
    try {
        return action();
    } catch (const InputError& error) {
        return report(bad_input, error.what(), speaks);
    } catch (const Stopped& stop) {
        return report(try_again, stop.what(), speaks);
    } catch (const std::bad_alloc&) {
        return report(failed, "out of memory. Set --memory to what each rank can really have.", speaks);
    } catch (const std::exception& error) {
        return report(failed, error.what(), speaks);
    }
}

int run_command(std::span<char*> arguments, bool speaks) {
    RunSettings run;
    Settings common;
    declare(common, run);
    const Request request = parse_arguments(arguments, common);
    if (request.command == nullptr) {
        if (speaks) fmt::print("{}", request.text);
        return 0;
    }
    if (run.dry_run) (void)std::signal(SIGTERM, SIG_DFL);  // It has nothing to save.
    Command& command = *request.command;
    for (const Setting& setting : common.all()) command.settings.add(setting);
    Executor executor({.threads = run.threads, .memory_bytes = run.memory_bytes, .progress = !run.quiet});
    for (const std::string& line : run_analysis(command.name, command.analysis, command.settings, run, executor)) {
        if (speaks) fmt::print("{}\n", line);
    }
    return 0;
}

}  // namespace
}  // namespace pathmine

int main(int argc, char** argv) {
    using namespace pathmine;
    return guarded(true, [&] {
        catch_stop_signals();
        const Launch launch;
        const bool speaks = Launch::is_coordinator();
        return guarded(speaks, [&] { return run_command({argv, static_cast<std::size_t>(argc)}, speaks); });
    });
}
