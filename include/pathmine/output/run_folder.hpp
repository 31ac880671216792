#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "pathmine/parallel/phase.hpp"
#include "pathmine/table/results.hpp"

namespace pathmine {

/// What run.json records.
struct RunRecord {
    std::string command = {};
    std::vector<std::pair<std::string, std::string>> settings = {};  ///< Every setting, defaults included.
    std::vector<std::filesystem::path> inputs = {};                  ///< Hashed when the record is written.
    std::size_t ranks = 1;
    std::size_t threads = 1;
    std::uint64_t min_cell = 11;
    std::vector<PhaseRecord> phases = {};
};

enum class NumberType : std::uint8_t { uint8, uint16, uint32, float32 };

/// The output folder of one run, held by the coordinator. Everything is written aside and moved into place by
/// `finish`, so a run that fails leaves earlier results whole, and leaves no folder that it made.
class RunFolder {
public:
    /// A subfolder that outlasts a run that was stopped, and does not count as other files.
    static constexpr const char* checkpoint_name = ".checkpoint";

    /// @throws InputError if the folder holds a finished run (without `overwrite`), other files, or a running job.
    RunFolder(const std::filesystem::path& path, bool overwrite);
    ~RunFolder();

    /// Refuses what the constructor would refuse, and changes nothing: for `--dry-run`.
    static void check(const std::filesystem::path& path, bool overwrite);

    /// Where to write a further file, such as "nodes.graphml". `finish` moves it into place.
    [[nodiscard]] std::filesystem::path file(const std::filesystem::path& name);

    /// Adds a one-dimensional dataset, such as "/distances", to results.h5, to be filled by `append`.
    /// @throws InputError if the disk has no room for it.
    void create_array(const std::string& name, NumberType type, std::uint64_t length);
    void append(const std::string& name, std::span<const std::byte> numbers);
    /// Forces what an array holds so far to disk, in a file that outlasts this run under the name `link`. Returns the
    /// array's offset in that file.
    std::uint64_t keep_array(const std::string& name, const std::filesystem::path& link);
    void write_texts(const std::string& name, std::span<const std::string> texts);

    /// Writes the tables, figures, report and run.json. A study passes one part for each section. Call it once.
    /// It adds its own time to the record, as the phase "write".
    void finish(std::span<const Results> parts, const RunRecord& record);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace pathmine
