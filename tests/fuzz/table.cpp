#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/target.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/table/reader.hpp"

namespace {

using namespace pathmine;

/// Every cell, or nothing if the table is refused.
std::optional<std::vector<std::string>> read_cells(const std::filesystem::path& path, std::uint64_t part_bytes) try {
    std::vector<std::string> cells;
    for (const TablePart& part : plan_parts(path, {}, part_bytes)) {
        for (TableReader reader(part); reader.next();)
            cells.insert(cells.end(), reader.cells().begin(), reader.cells().end());
    }
    return cells;
} catch (const InputError&) {
    return {};
}

template <class Read>
void read_column(const std::filesystem::path& path, const ReadOptions& options, const Read& read) try {
    for (TableReader reader(path, options); reader.next();) {
        if (!reader.cells().empty()) (void)(reader.*read)(reader.cells().size() - 1);
    }
} catch (const InputError&) {
    return;
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::filesystem::path path = test::write_input("table.csv", test::as_text(data, size));
    if (read_cells(path, 1U << 20U) != read_cells(path, 24)) std::abort();
    read_column(path, {}, &TableReader::number);
    read_column(path, {}, &TableReader::timestamp);
    read_column(path, {}, &TableReader::try_date);
    read_column(path, {"latin1", "", "", "%d/%m/%Y"}, &TableReader::date);
    return 0;
}
