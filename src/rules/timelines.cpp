#include "pathmine/rules/timelines.hpp"

#include <algorithm>

namespace pathmine {

Timelines::Timelines(DatedBaskets baskets, std::size_t codes)
    : baskets_(std::move(baskets)), holders_(transpose(baskets_.list, codes)) {}

std::vector<std::uint32_t> Timelines::matching(std::span<const Code> codes) const {
    const Code rarest = std::ranges::min(codes, {}, [&](Code code) { return holders_[code].size(); });
    std::vector<std::uint32_t> patients(holders_[rarest].begin(), holders_[rarest].end());
    for (const Code code : codes) {
        if (code == rarest) continue;
        std::erase_if(patients,
                      [&](std::uint32_t patient) { return !std::ranges::binary_search(baskets()[patient], code); });
    }
    return patients;
}

RuleTiming Timelines::timing(std::span<const Code> lhs, Code rhs) const {
    std::vector<Code> all(lhs.begin(), lhs.end());
    all.push_back(rhs);
    RuleTiming found;
    for (const std::uint32_t patient : matching(all)) {
        const auto day_of = [&](Code code) {
            return baskets_.days[&*std::ranges::lower_bound(baskets()[patient], code) - baskets().codes.data()];
        };
        const auto [earliest, latest] = std::ranges::minmax(lhs, {}, day_of);
        found.lhs_first += day_of(latest) < day_of(rhs) ? 1 : 0;
        found.rhs_first += day_of(rhs) < day_of(earliest) ? 1 : 0;
    }
    return found;
}

}  // namespace pathmine
