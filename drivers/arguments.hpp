#pragma once

#include <span>
#include <string>

#include "command.hpp"

namespace pathmine {

/// The command to run, with its settings filled in; or none, and the help or version to print.
struct Request {
    Command* command = nullptr;
    std::string text;
};

/// `common` holds the settings that every command takes. @throws InputError
[[nodiscard]] Request parse_arguments(std::span<char*> arguments, const Settings& common);

}  // namespace pathmine
