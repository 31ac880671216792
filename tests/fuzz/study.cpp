#include "pathmine/analysis/study.hpp"

#include "fuzz/target.hpp"
#include "pathmine/core/errors.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
    const std::string_view text = pathmine::test::as_text(data, size);
    for (const char* outside : {"\"/", "'/", "..", "\\", "~"}) {
        if (text.find(outside) != std::string_view::npos) return -1;  // It might name a file in another folder.
    }
    pathmine::Executor executor({.threads = 1, .memory_bytes = 2ULL << 30U});
    pathmine::Context context{executor};
    context.run.dry_run = true;
    (void)pathmine::run_study(pathmine::test::write_input("region/fuzzed.toml", text), {}, context);
    return 0;
} catch (const pathmine::InputError&) {
    return 0;
}
