#include "pathmine/analysis/trends.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added =
    add_command("trends", "Find the areas that changed, and group them by the shape of their change", run_trends);

}  // namespace
}  // namespace pathmine
