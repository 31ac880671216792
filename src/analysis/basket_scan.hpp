#pragma once

#include "pathmine/analysis/basket_input.hpp"
#include "pathmine/records/text_index.hpp"

namespace pathmine {

/// Patients by id, with their strata.
struct Roster {
    TextIndex ids;
    TextIndex strata;
    std::vector<std::uint32_t> stratum_of;  ///< Empty without strata.
    std::vector<std::uint8_t> varies;       ///< Whether the patient's rows give different strata.

    /// A value beats an empty one, and of two values the lesser wins, so the order of the rows does not matter.
    void set_stratum(std::uint32_t patient, std::string_view stratum);

    auto fields() { return std::tie(ids, strata, stratum_of, varies); }
};

/// What one thread has read. Its codes are places in `spellings`.
class BasketScan {
public:
    void read(const TablePart& part, const BasketInput& input);

    TextIndex spellings;
    BasketList lines;                  ///< Of basket files.
    Roster roster;                     ///< Of long tables.
    std::vector<BasketEntry> entries;  ///< Of long tables.

private:
    /// Most codes are a few bytes long, and are recognised here without hashing or comparing text.
    struct Recent {
        std::uint64_t bytes = 0;
        std::uint32_t size = 0;
        Code code = no_code;
    };
    static constexpr unsigned recent_bits = 14;

    Code code_of(std::string_view cell);
    void read_long(TableReader& reader, const BasketInput& input);

    std::vector<Recent> recent_ = std::vector<Recent>(1U << recent_bits);
};

}  // namespace pathmine
