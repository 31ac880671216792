#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace pathmine::test {

struct Outcome {
    int status;
    std::string out;
    std::string err;
};

/// Runs a program of the build under a timeout: on `ranks` ranks through mpirun, or with no launcher if that is 0.
[[nodiscard]] Outcome run_program(const std::string& name, const std::vector<std::string>& arguments, int ranks = 0);

[[nodiscard]] inline Outcome run_pathmine(const std::vector<std::string>& arguments, int ranks = 0) {
    return run_program("pathmine", arguments, ranks);
}

/// The bytes of every CSV file under a folder, by relative path.
[[nodiscard]] std::map<std::string, std::string> csv_files(const std::filesystem::path& folder);

/// A table's cells by column name.
struct Cells {
    std::map<std::string, std::vector<std::string>> texts;
    [[nodiscard]] std::vector<double> numbers(const std::string& column) const;
};
[[nodiscard]] Cells read_cells(const std::filesystem::path& file);

/// Expects status 2 and exactly one message, which holds `words`.
void expect_refusal(const Outcome& outcome, const std::string& words);

}  // namespace pathmine::test
