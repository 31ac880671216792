#pragma once

#include <functional>

#include "pathmine/analysis/mapper.hpp"

namespace pathmine {

/// Where a set of tables and figures goes, when a run has several.
struct Placing {
    std::string prefix = {};            ///< Of the names of its tables and figures.
    std::filesystem::path folder = {};  ///< Under the run's, for files that are not tables.
    bool brief = false;                 ///< One figure in the report, and no advice on reading it.
};

/// What a Mapper graph is of. Only the coordinator needs the ids.
struct MapperSubject {
    std::string noun;  ///< "rows", "rules"
    bool of_patients = true;
    Texts ids = {};
    std::function<std::string(std::uint32_t row)> caption = {};  ///< Shown on hover in place of the id.
    std::vector<Item> leaf = {};                                 ///< Each row's item.
    Texts measure_names = {};
    Coordinates measures = {};  ///< By item. Filters may name them.
    std::string distance = {};  ///< A sentence for the methods paragraph.
    /// What the rows at these places have in common; may be empty.
    std::function<std::string(std::span<const std::uint32_t> rows)> typical = {};
};

/// Filters, graph and report, or the estimate in a dry run. Collective; the results are on the coordinator.
[[nodiscard]] Results map_cloud(const Cloud& cloud, const MapperSubject& subject, const MapperSettings& settings,
                                const Placing& placing, Context& context);

/// As `map_cloud`, with Euclidean distances between `points`, which are by item and not yet scaled.
[[nodiscard]] Results map_points(Coordinates points, const MapperSubject& subject, const MapperSettings& settings,
                                 const Placing& placing, Context& context);

/// Refuses a filter that is neither built in nor one of `measures`, before any long work.
void check_filters(const MapperSettings& settings, const Texts& measures);

[[nodiscard]] Results report_mapper(const MapperResult& mapper, const MapperSubject& subject,
                                    std::span<const std::vector<double>> filters, const Placing& placing);

/// "A 80%; B 35%": the names with the largest amounts, as shares of `whole`.
[[nodiscard]] std::string leading_shares(std::vector<std::pair<std::uint64_t, std::string_view>> amounts,
                                         std::uint64_t whole);

/// Every column becomes an attribute. `nodes` starts with the node's number, and `edges` with its two ends.
void write_graphml(const Table& nodes, const Table& edges, const std::filesystem::path& path);

}  // namespace pathmine
