#include "pathmine/analysis/assign.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added = add_command("assign", "Apply a saved model to new patients", run_assign);

}  // namespace
}  // namespace pathmine
