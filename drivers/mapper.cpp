#include "pathmine/analysis/mapper.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added =
    add_command("mapper", "Draw the shape of a numeric table, or of sequences, as a graph", run_mapper);

}  // namespace
}  // namespace pathmine
