#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pathmine {

struct ClaimsOptions {
    double prevalence = 0.3;  ///< Of schizophrenia: far above a real region's, so that a small extract holds a cohort.
    double effect = 1;        ///< Multiplies every planted log hazard ratio; 0 plants none.
    std::uint64_t seed = 1;
};

struct ClaimsFile {
    std::string_view name;
    std::string_view header;
};

inline constexpr std::array<ClaimsFile, 7> claims_files = {{
    {"people.csv", "\xEF\xBB\xBFpatient,born,sex,area,enrolled,left,died\n"},
    {"diagnoses.csv", "patient,date,icd10,icd10_other\n"},
    {"drugs-1.csv", "patient;dispensed;product;packs\n"},
    {"drugs-2.csv", "patient;dispensed;product;packs\n"},
    {"visits.csv", "Outpatient mental health services\r\npatient,date,service,provider\r\n"},
    {"admissions.csv", "patient|admitted|discharged|type|ward|dx1|dx2\n"},
    {"truth.csv", "id,group,index_date\n"},
}};

/// For each of `claims_files`, the shuffled rows of `count` people from the number `first`. They hold what extracts do:
/// ids of 17 digits, four spellings of dates, codes with and without dots, cancellations, gaps and repeated rows.
/// A person's rows depend on the seed and their number alone.
[[nodiscard]] std::vector<std::string> simulate_claims(std::uint64_t first, std::uint64_t count,
                                                       const ClaimsOptions& options);

/// The look-up table of the drugs, the weights of the comorbidity score, and the planted hazard ratios.
[[nodiscard]] std::string claims_products();
[[nodiscard]] std::string claims_weights();
[[nodiscard]] std::string claims_hazard_ratios(const ClaimsOptions& options);

}  // namespace pathmine
