#include "pathmine/analysis/survival.hpp"

#include "command.hpp"
#include "pathmine/analysis/profiles.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added =
    add_command("survival", "Hazard ratios, survival curves and cumulative incidence", run_survival) &&
    add_command("profiles", "Compare the patients of clusters or other groups", run_profiles);

}  // namespace
}  // namespace pathmine
