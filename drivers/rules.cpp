#include "pathmine/analysis/rules.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added = add_command("rules", "Mine association rules among patients' codes", run_rules);

}  // namespace
}  // namespace pathmine
