#include "fuzz/target.hpp"
#include "pathmine/analysis/assign.hpp"
#include "pathmine/core/errors.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
    const std::string_view text = pathmine::test::as_text(data, size);
    pathmine::AssignSettings settings;
    settings.model = pathmine::test::write_input("model.json", text);
    const bool typology = text.find("typology") != std::string_view::npos;
    settings.table.files = {typology ? "cohort/sequences.csv" : "stays/measurements.csv"};
    pathmine::Executor executor({.threads = 1, .memory_bytes = 2ULL << 30U});
    pathmine::Context context{executor};
    (void)pathmine::run_assign(settings, context);
    return 0;
} catch (const pathmine::InputError&) {
    return 0;
}
