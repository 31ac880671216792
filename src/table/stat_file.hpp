#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "pathmine/table/reader.hpp"
#include "table/byte_source.hpp"

namespace pathmine {

enum class StatFormat : std::uint8_t { sas, sas_transport, stata, spss, spss_portable };

/// For each column, the number behind each of its value labels.
using LabelValues = std::vector<std::map<std::string, double, std::less<>>>;

/// Streams a SAS, Stata or SPSS file as comma-separated UTF-8, with a header, decimal points and ISO dates.
[[nodiscard]] Bytes open_stat_file(const std::filesystem::path& path, StatFormat format, const ReadOptions& options,
                                   LabelValues& label_values);

}  // namespace pathmine
