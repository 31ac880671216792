#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "output/files.hpp"

namespace pathmine::output {

/// A locked output folder, with a hidden place in it where a run's files wait until all of them are written.
class Staging {
public:
    /// @throws InputError unless a run may use the folder. Changes nothing.
    static void check(const std::filesystem::path& folder, bool overwrite);

    Staging(std::filesystem::path folder, bool overwrite);
    ~Staging();
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;

    /// Where to write the file `name`. Its subfolder is made.
    [[nodiscard]] std::filesystem::path file(const std::filesystem::path& name) const;
    /// The names of the files written so far, sorted.
    [[nodiscard]] std::vector<std::filesystem::path> files() const;
    /// Swaps the earlier run's files for those that the staged run.json lists: all of them, or none.
    /// @throws InputError if that would destroy one of `inputs`, or a file that no run wrote.
    void commit(std::span<const std::filesystem::path> inputs);

private:
    void make_folders();
    void lock();
    void roll_back() const;
    void release() noexcept;

    std::filesystem::path folder_;
    std::filesystem::path work_;
    std::vector<std::filesystem::path> made_;  ///< Innermost first.
    FileHandle lock_{nullptr, std::fclose};
};

}  // namespace pathmine::output
