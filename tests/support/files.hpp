#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace pathmine::test {

/// A folder that is removed with its contents.
class Scratch {
public:
    Scratch();
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
    std::filesystem::path write(std::string_view name, std::string_view content) const;  // NOLINT(*-nodiscard)

private:
    std::filesystem::path path_;
};

[[nodiscard]] std::string read_file(const std::filesystem::path& path);

[[nodiscard]] std::filesystem::path source_folder();
[[nodiscard]] std::filesystem::path binary_folder();

/// A file of the public data sets and reference values: under $PATHMINE_SHARED, or ../shared beside the checkout.
[[nodiscard]] std::filesystem::path shared_file(std::string_view name);

/// A fixture for tests on those files. Without them it skips the test, or fails it when CI is set.
class SharedDataTest : public testing::Test {
protected:
    void SetUp() override;
};

/// The message of the InputError that `action` throws; empty if it throws none.
[[nodiscard]] std::string input_error(const std::function<void()>& action);

}  // namespace pathmine::test
