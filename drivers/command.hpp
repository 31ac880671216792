#pragma once

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "pathmine/analysis/context.hpp"

namespace pathmine {

struct Command {
    std::string name;  ///< Two words for a kind of `simulate`.
    std::string help;
    Settings settings;
    Analysis analysis;
};

/// Each file of this folder adds its commands here before main starts.
inline std::vector<Command>& commands() {
    static std::vector<Command> all;
    return all;
}

/// Adds a command that fills an `Options` through `declare`, and passes it to `analyse`.
template <class Options, class Result>
bool add_command(const char* name, const char* help, Result (*analyse)(const Options&, Context&)) noexcept {
    const auto options = std::make_shared<Options>();
    Command& command = commands().emplace_back(Command{name, help, {}, {}});
    declare(command.settings, *options);
    command.analysis = [options, analyse](Context& context) {
        if constexpr (std::is_same_v<Result, Results>) {
            std::vector<Results> parts;
            parts.push_back(analyse(*options, context));
            return parts;
        } else {
            return analyse(*options, context);
        }
    };
    return true;
}

}  // namespace pathmine
