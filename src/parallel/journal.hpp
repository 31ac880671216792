#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "pathmine/core/hash.hpp"
#include "pathmine/parallel/checkpoints.hpp"

namespace pathmine {

/// The coordinator's record of finished work, by key, and the files that hold it.
///
/// A file is a header (magic, format version, identity, each input's path, size and hash), the entries (key, size,
/// bytes), and a hash of all that. It is written aside, synced and renamed to `current`; the one before is `previous`.
class Journal {
public:
    /// Takes up the newest file that is whole, unless it is from other inputs or settings.
    explicit Journal(const CheckpointOptions& options);

    /// Tells apart work that was done after reading different lists of files.
    [[nodiscard]] std::string inputs_tag();

    /// False if there is no such entry, or `transfer` refuses it.
    bool load(const std::string& key, const Transfer& transfer);
    /// Replaces an entry, and drops those of the steps inside it.
    void record(const std::string& key, Bytes bytes);
    /// Writes all entries, and with them one that is too large to copy, if `transfer` is given.
    void save(const std::string& key = {}, const Transfer& transfer = {});

    /// Whether a stop now would leave anything to resume from.
    [[nodiscard]] bool can_save() const { return can_save_; }

private:
    struct Stored {
        std::uint64_t offset;
        std::uint64_t size;
    };
    struct Input {
        std::filesystem::file_time_type changed;
        std::optional<FileDigest> digest;
    };
    using Digests = std::vector<std::pair<std::string, FileDigest>>;
    enum class Verdict : std::uint8_t { taken, damaged, foreign };

    Verdict open(const std::filesystem::path& path);
    Digests digests();
    std::map<std::string, Stored> write(const std::filesystem::path& path, const Digests& inputs,
                                        const std::string& key, const Transfer& transfer);
    Archive reader_at(Stored stored);

    CheckpointOptions options_;
    std::map<std::string, std::variant<Bytes, Stored>> entries_;
    std::map<std::string, Input> inputs_;
    Digests stored_inputs_;  ///< Of the file that was taken up; this run may not have come to them all yet.
    std::ifstream file_;
    bool current_is_whole_ = false;
    bool changed_ = false;
    bool can_save_ = true;
    bool announced_ = false;
};

}  // namespace pathmine
