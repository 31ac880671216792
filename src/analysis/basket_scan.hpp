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
    void set_stratum(std::uint32_t patient, std::uint32_t stratum);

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

    /// Runs of rows with one id and stratum, whose ids are looked up together.
    struct Pending {
        std::string ids;  ///< End to end.
        std::vector<std::size_t> id_starts;
        std::vector<std::uint32_t> strata;
        std::size_t first_entry = 0;  ///< From here on, an entry's patient is its run.
    };

    Code code_of(std::string_view cell);
    void look_up(Pending& pending, bool has_strata);
    void read_long(TableReader& reader, const BasketInput& input);

    std::vector<Recent> recent_ = std::vector<Recent>(1U << recent_bits);
};

}  // namespace pathmine
