#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pathmine/rules/itemsets.hpp"
#include "pathmine/stats/contingency.hpp"

namespace pathmine {

enum class RuleOrder : std::uint8_t { adjusted, support, confidence, lift };

/// Which codes a side of a rule may hold. Each list is by code; an empty one sets no condition.
struct SideFilter {
    std::vector<bool> required = {};   ///< At least one of these.
    std::vector<bool> forbidden = {};  ///< None of these.
};

/// These choose and order the rules. None of them changes a rule's figures.
struct RuleOptions {
    double min_confidence = 0.5;
    bool drop_redundant = false;
    std::optional<std::uint64_t> top = {};
    RuleOrder order = RuleOrder::adjusted;
    SideFilter lhs = {};
    SideFilter rhs = {};
};

/// Patients with all of `lhs` tend to have `rhs`.
struct Rule {
    ItemsetId lhs;
    Code rhs;
    bool redundant;  ///< A rule with part of this left side, and the same right, is at least as confident.
    TwoByTwo table;
    double p = 1;  ///< Fisher's test, one-sided.
    double q = 1;
    /// The count to expect if the sides were independent among patients of one stratum and one number of codes.
    double expected = 0;
    double adjusted_p = 1;  ///< Mantel and Haenszel's test over those strata, one-sided.
    double adjusted_q = 1;

    [[nodiscard]] double support() const;
    [[nodiscard]] double confidence() const;
    [[nodiscard]] double lift() const;
    /// The 95% interval of the lift runs from `lift() / lift_margin()` to `lift() * lift_margin()`.
    [[nodiscard]] double lift_margin() const;
    [[nodiscard]] double leverage() const;
    [[nodiscard]] double conviction() const;
    [[nodiscard]] double adjusted_lift() const { return static_cast<double>(table.both) / expected; }
};

struct RuleSet {
    std::vector<Rule> rules = {};  ///< Best first.
    /// The family of the false-discovery rates: each rule of each candidate itemset. Those below the least support
    /// count with p = 1, or else the support threshold would pick out chance excesses for free.
    std::uint64_t tests = 0;
    std::size_t strata = 0;
};

}  // namespace pathmine
