#include "pathmine/analysis/episodes.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added =
    add_command("episodes", "Cluster sparse clinical time series, and predict outcomes", run_episodes);

}  // namespace
}  // namespace pathmine
