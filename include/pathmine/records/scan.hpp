#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "pathmine/records/events.hpp"
#include "pathmine/records/selection.hpp"
#include "pathmine/records/text_index.hpp"
#include "pathmine/table/reader.hpp"

namespace pathmine {

/// Why a row could not be used as it stands.
enum class Flaw : std::uint8_t {
    no_id,
    no_date,
    bad_date,
    unknown_code,
    zero_quantity,
    negative_days,
    no_days,
    unknown_days,
    absurd_days,
};
inline constexpr std::size_t flaw_kinds = 9;

struct RowPlace {
    std::uint64_t part = 0;
    std::uint64_t line_in_part = 0;

    auto operator<=>(const RowPlace&) const = default;
};

struct FlawCount {
    std::uint64_t rows = 0;
    std::vector<RowPlace> examples;  ///< The first few.

    void add(std::uint64_t more_rows, std::span<const RowPlace> more_examples);
    auto fields() { return std::tie(rows, examples); }
};

/// What one thread has kept for one selection.
struct Finds {
    TextIndex codes;
    std::vector<std::vector<Event>> blocks;
    std::array<FlawCount, flaw_kinds> flaws;

    auto fields() { return std::tie(codes, blocks, flaws); }
};

struct Harvest {
    TextIndex ids;             ///< Numbers the events' people, unless the scan was given its people.
    std::vector<Finds> finds;  ///< By selection.

    auto fields() { return std::tie(ids, finds); }
};

struct ScanOptions {
    std::string source;  ///< Its name, for messages.
    std::string id;      ///< Columns; the cells of several are joined by "|".
    std::span<const Selection> selections;
    std::vector<std::size_t> wanted;    ///< The selections to serve from this table.
    const TextIndex* people = nullptr;  ///< If set, the rows of others are skipped.
    std::uint64_t part = 0;             ///< For `RowPlace`.
};

/// @throws InputError if the table lacks a column that the wanted selections name.
void check_columns(TableReader& reader, const ScanOptions& options);

/// One bit, for the traces of a number's formatting in an id: a leading zero, a point, a comma, a plus or a blank.
[[nodiscard]] std::uint64_t id_spelling(std::string_view id);

struct ScanCount {
    std::uint64_t rows = 0;
    std::uint64_t known = 0;      ///< Rows of the given people.
    std::uint64_t spellings = 0;  ///< The `id_spelling` of each stranger before the first of those.
};

/// Adds to `harvest` what the wanted selections keep of the reader's rows.
/// Each distinct code is matched once, so the length of a code list does not matter.
/// @throws InputError if so many dates are unreadable that the format must be wrong.
ScanCount scan_records(TableReader& reader, const ScanOptions& options, Harvest& harvest);

}  // namespace pathmine
