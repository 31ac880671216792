#include <string>
#include <vector>

#include "fuzz/target.hpp"
#include "parallel/journal.hpp"

namespace {

using namespace pathmine;

/// What a checkpoint with no entries holds before its checksum.
std::string true_header(const CheckpointOptions& options) {
    std::filesystem::remove_all(options.folder);
    Journal(options).save("", [](Archive&) {});
    std::ifstream file(options.folder / "current", std::ios::binary);
    std::string bytes{std::istreambuf_iterator<char>(file), {}};
    return bytes.substr(0, bytes.size() - 3 * sizeof(std::uint64_t));  // Less that entry's two sizes.
}

}  // namespace

// The checksum would turn away every mutation, so the entries get a true one.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const CheckpointOptions options{.folder = "saved", .identity = "fuzz"};
    static const std::string header = true_header(options);
    std::string bytes = header + std::string(test::as_text(data, size));
    Hasher hasher;
    hasher.add(std::as_bytes(std::span(bytes)));
    const std::uint64_t hash = hasher.digest();
    bytes.append(reinterpret_cast<const char*>(&hash), sizeof hash);
    test::write_input(options.folder / "current", bytes);

    std::vector<std::pair<std::string, std::variant<std::vector<double>, std::vector<std::string>>>> value;
    Journal journal(options);
    journal.load("", [&](Archive& archive) { archive(value); });
    return 0;
}
