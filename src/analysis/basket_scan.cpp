#include "analysis/basket_scan.hpp"

#include <algorithm>
#include <cstring>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

/// With its size, this tells a text of one to eight bytes from all others.
std::uint64_t pack(std::string_view text) {
    const auto byte = [&](std::size_t at) { return std::uint64_t{static_cast<unsigned char>(text[at])}; };
    const std::size_t size = text.size();
    if (size <= 4) return byte(0) | byte((size - 1) / 2) << 8U | byte(size / 2) << 16U | byte(size - 1) << 24U;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::memcpy(&first, text.data(), 4);
    std::memcpy(&last, text.data() + size - 4, 4);
    return std::uint64_t{first} << 32U | last;
}

/// Of texts that are not empty.
bool is_same(std::string_view a, std::string_view b) {
    return a.size() == b.size() && (a.size() <= sizeof(std::uint64_t) ? pack(a) == pack(b) : a == b);
}

/// The cells joined by "|"; empty if all are missing.
std::string_view joined(std::span<const std::string_view> cells, std::span<const std::size_t> columns,
                        std::string& buffer) {
    if (std::ranges::all_of(columns, [&](std::size_t column) { return is_missing(cells[column]); })) return {};
    if (columns.size() == 1) return cells[columns[0]];
    buffer.clear();
    for (const std::size_t column : columns) (buffer += is_missing(cells[column]) ? "" : cells[column]) += '|';
    return buffer;
}

struct LongLayout {
    LongLayout(const TableReader& reader, const BasketInput& input) {
        if (reader.header().size() == 1) {
            throw InputError(
                "the table has one column, but needs an id and a code. For a line of codes for each patient, set "
                "--format baskets.");
        }
        if (!input.strata.empty()) strata = reader.columns(input.strata, "--strata");
        ids = input.id.empty() ? std::vector<std::size_t>{0} : reader.columns(input.id, "--id");
        const auto is_taken = [&](std::size_t c) {
            return std::ranges::count(ids, c) + std::ranges::count(strata, c) > 0;
        };
        if (!input.code.empty()) codes = reader.columns(input.code, "--code");
        for (std::size_t c = 0; input.code.empty() && c < reader.header().size(); ++c) {
            if (!is_taken(c)) codes.push_back(c);
        }
        if (input.code.empty() && codes.size() != 1) {
            throw InputError(
                "the table has {} columns that could hold the codes. Name them with --code or, for a line of codes for "
                "each patient, set --format baskets.",
                codes.size());
        }
        if (std::ranges::any_of(codes, is_taken))
            throw InputError("--code names a column of the id or the strata. Check --id, --code and --strata.");
    }

    std::vector<std::size_t> ids;
    std::vector<std::size_t> codes;
    std::vector<std::size_t> strata;
};

}  // namespace

void Roster::set_stratum(std::uint32_t patient, std::uint32_t stratum) {
    if (patient == stratum_of.size()) {
        stratum_of.push_back(stratum);
        varies.push_back(0);
    }
    if (stratum == stratum_of[patient] || strata[stratum].empty()) return;
    const std::string_view known = strata[stratum_of[patient]];
    if (!known.empty()) varies[patient] = 1;
    if (known.empty() || label_less(strata[stratum], known)) stratum_of[patient] = stratum;
}

inline Code BasketScan::code_of(std::string_view cell) {
    if (cell.size() > sizeof(std::uint64_t)) return spellings.add(cell);
    const std::uint64_t bytes = pack(cell);
    Recent& recent = recent_[(bytes + cell.size()) * 0x9E3779B97F4A7C15U >> (64 - recent_bits)];
    if (recent.bytes != bytes || recent.size != cell.size()) [[unlikely]]
        recent = {bytes, static_cast<std::uint32_t>(cell.size()), spellings.add(cell)};
    return recent.code;
}

void BasketScan::read(const TablePart& part, const BasketInput& input) {
    TableReader reader(part);
    if (input.format == BasketFormat::long_table) return read_long(reader, input);
    while (reader.next()) {
        for (const std::string_view cell : reader.cells()) lines.codes.push_back(code_of(cell));
        lines.close();
    }
}

void BasketScan::look_up(Pending& pending, bool has_strata) {
    pending.id_starts.push_back(pending.ids.size());
    std::vector<std::string_view> ids(pending.strata.size());
    for (std::size_t run = 0; run < ids.size(); ++run)
        ids[run] = {pending.ids.data() + pending.id_starts[run], pending.id_starts[run + 1] - pending.id_starts[run]};
    const std::vector<std::uint32_t> patients = roster.ids.add_all(ids);
    for (std::size_t run = 0; run < ids.size() && has_strata; ++run)
        roster.set_stratum(patients[run], pending.strata[run]);
    for (BasketEntry& entry : std::span(entries).subspan(pending.first_entry)) entry.patient = patients[entry.patient];
    pending = {{}, {}, {}, entries.size()};
}

void BasketScan::read_long(TableReader& reader, const BasketInput& input) {
    constexpr std::size_t most_pending = 2048;
    const LongLayout layout(reader, input);
    const bool has_strata = !layout.strata.empty();
    std::string buffer;
    Pending pending{{}, {}, {}, entries.size()};
    while (reader.next()) {
        const std::span<const std::string_view> cells = reader.cells();
        const std::uint32_t stratum = has_strata ? roster.strata.add(joined(cells, layout.strata, buffer)) : 0;
        const std::string_view id = joined(cells, layout.ids, buffer);
        if (id.empty()) reader.fail(layout.ids[0], "the row has no id. Give it one, or remove the row.");
        if (pending.strata.empty() || pending.strata.back() != stratum ||
            !is_same(std::string_view(pending.ids).substr(pending.id_starts.back()), id)) {
            if (pending.strata.size() == most_pending) look_up(pending, has_strata);
            pending.id_starts.push_back(pending.ids.size());
            pending.ids += id;
            pending.strata.push_back(stratum);
        }
        const auto run = static_cast<std::uint32_t>(pending.strata.size() - 1);
        for (const std::size_t column : layout.codes) {
            if (!cells[column].empty()) entries.push_back({run, code_of(cells[column])});
        }
    }
    look_up(pending, has_strata);
}

}  // namespace pathmine
