#include "pathmine/analysis/cluster.hpp"

#include "command.hpp"

namespace pathmine {
namespace {

[[maybe_unused]] const bool added = add_command("cluster", "Cluster state sequences into a typology", run_cluster);

}  // namespace
}  // namespace pathmine
