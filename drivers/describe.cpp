#include "pathmine/analysis/describe.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added =
    add_command("describe", "Indicators, rates and plots of state sequences", run_describe);

}  // namespace
}  // namespace pathmine
