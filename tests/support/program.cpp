#include "support/program.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>

#include "pathmine/table/reader.hpp"
#include "support/files.hpp"

namespace pathmine::test {

namespace fs = std::filesystem;

Outcome run_program(const std::string& name, const std::vector<std::string>& arguments, int ranks) {
    std::vector<std::string> words = {"timeout", "--kill-after=5", "200"};
    if (ranks > 0) {
        // One machine needs no remote shell and no search for networks.
        words.insert(words.end(), {"mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca",
                                   "plm", "isolated", "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca",
                                   "odls_base_sigkill_timeout", "0", "-n", std::to_string(ranks)});
    }
    words.push_back(binary_folder() / name);
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::vector<char*> pointers(words.size() + 1, nullptr);
    for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();

    const Scratch scratch;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (scratch / "out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (scratch / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    pid_t child = 0;
    const int error = posix_spawnp(&child, pointers.front(), &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::runtime_error("cannot start " + name);
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(scratch / "out"), read_file(scratch / "err")};
}

std::map<std::string, std::string> csv_files(const fs::path& folder) {
    std::map<std::string, std::string> files;
    for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
        if (path.extension() == ".csv") files[path.lexically_relative(folder)] = read_file(path);
    }
    return files;
}

std::vector<double> Cells::numbers(const std::string& column) const {
    std::vector<double> values;
    for (const std::string& text : texts.at(column)) values.push_back(is_missing(text) ? NAN : std::stod(text));
    return values;
}

Cells read_cells(const fs::path& file) {
    TableReader reader(file);
    Cells cells;
    for (const std::string& name : reader.header()) cells.texts[name];
    while (reader.next()) {
        for (std::size_t c = 0; c < reader.header().size(); ++c) {
            cells.texts[reader.header()[c]].emplace_back(reader.cells()[c]);
        }
    }
    return cells;
}

void expect_refusal(const Outcome& outcome, const std::string& words) {
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    EXPECT_THAT(outcome.err, testing::HasSubstr(words));
    EXPECT_EQ(outcome.err.find("pathmine: "), outcome.err.rfind("pathmine: ")) << outcome.err;
}

}  // namespace pathmine::test
