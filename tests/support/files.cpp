#include "support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "pathmine/core/errors.hpp"

namespace pathmine::test {

namespace fs = std::filesystem;

Scratch::Scratch() {
    std::string pattern = fs::temp_directory_path() / "pathmine-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
    path_ = pattern;
}

Scratch::~Scratch() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

fs::path Scratch::write(std::string_view name, std::string_view content) const {
    std::ofstream(path_ / name, std::ios::binary) << content;
    return path_ / name;
}

std::string read_file(const fs::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path.string());
    std::ostringstream content;
    content << file.rdbuf();
    return content.str();
}

fs::path source_folder() {
    return PATHMINE_SOURCE_DIR;
}

fs::path binary_folder() {
    return PATHMINE_BINARY_DIR;
}

fs::path shared_file(std::string_view name) {
    const char* chosen = std::getenv("PATHMINE_SHARED");
    return (chosen != nullptr ? fs::path(chosen) : source_folder().parent_path() / "shared") / name;
}

void SharedDataTest::SetUp() {
    if (fs::exists(shared_file("expected"))) return;
    if (std::getenv("CI") != nullptr) FAIL() << "CI needs the reference data in " << shared_file("");
    GTEST_SKIP() << "no reference data in " << shared_file("");
}

std::string input_error(const std::function<void()>& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "";
}

}  // namespace pathmine::test
