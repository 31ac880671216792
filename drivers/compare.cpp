#include "pathmine/analysis/compare.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added =
    add_command("compare", "Test whether state sequences differ between groups of patients", run_compare);

}  // namespace
}  // namespace pathmine
