#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace pathmine {

/// Something that the user can mend: a file, a flag or a budget. The message names the place and the remedy, and
/// never holds a patient's id, because it lands in job logs. The executable exits with status 2.
class InputError : public std::runtime_error {
public:
    template <class... Args>
    explicit InputError(fmt::format_string<Args...> message, Args&&... args)
        : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

/// The run was told to stop, and has saved its work. The executable exits with status 75.
class Stopped : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override {
        return "stopped before the end. Run the same command again to go on.";
    }
};

}  // namespace pathmine
