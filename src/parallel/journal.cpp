#include "parallel/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <system_error>

namespace pathmine {
namespace {

namespace fs = std::filesystem;

struct Signature {
    std::array<char, 16> magic = {"pathmine resume"};
    std::uint64_t format_version = 1;

    bool operator==(const Signature&) const = default;
};

void say(const std::string& message) {
    fmt::print(stderr, "{}\n", message);
}

[[noreturn]] void fail_to_save(const fs::path& path) {
    throw std::system_error(errno, std::generic_category(), "cannot write the checkpoint " + path.string());
}

void sync(const fs::path& path) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const bool synced = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
    if (descriptor >= 0) close(descriptor);
    if (!synced) fail_to_save(path);
}

fs::file_time_type time_changed(const fs::path& path) {
    std::error_code ignored;
    return fs::last_write_time(path, ignored);
}

}  // namespace

Journal::Journal(const CheckpointOptions& options) : options_(options) {
    for (const char* name : {"current", "previous"}) {
        const fs::path path = options.folder / name;
        if (!fs::exists(path)) continue;
        const Verdict verdict = open(path);
        current_is_whole_ = verdict != Verdict::damaged && path.filename() == "current";
        if (verdict == Verdict::taken) return;
        entries_.clear();
        stored_inputs_.clear();
        if (verdict == Verdict::foreign) {
            say("The checkpoint is from other input, other settings or another version, so the run starts afresh.");
            return;
        }
        const bool falls_back = path.filename() == "current" && fs::exists(options.folder / "previous");
        say(fmt::format("The checkpoint {} is damaged, so the run {}.", path.string(),
                        falls_back ? "falls back to the previous one" : "starts afresh"));
    }
}

Archive Journal::reader_at(Stored stored) {
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(stored.offset));
    const auto source = [this](std::span<std::byte> target) {
        if (!file_.read(reinterpret_cast<char*>(target.data()), static_cast<std::streamsize>(target.size()))) {
            throw std::ios::failure("cannot read the checkpoint in " + options_.folder.string());
        }
    };
    return {source, stored.size};
}

Journal::Verdict Journal::open(const fs::path& path) try {
    std::uint64_t hash = 0;
    const std::uint64_t size = std::max<std::uint64_t>(fs::file_size(path), sizeof hash) - sizeof hash;
    file_ = std::ifstream(path, std::ios::binary);
    reader_at({size, sizeof hash})(hash);
    Hasher hasher;
    if (!read_blocks(path, 0, size, [&](auto block) { hasher.add(block); }) || hasher.digest() != hash)
        return Verdict::damaged;

    Archive header = reader_at({0, size});
    Signature signature;
    header(signature);
    if (signature != Signature{}) return Verdict::foreign;
    std::string identity;
    header(identity, stored_inputs_);
    const auto unchanged = [](const auto& input) { return digest_file(input.first) == input.second; };
    if (identity != options_.identity || !std::ranges::all_of(stored_inputs_, unchanged)) return Verdict::foreign;
    for (std::uint64_t at = file_.tellg(); at < size;) {
        std::string key;
        Stored stored{};
        reader_at({at, size - at})(key, stored.size);
        stored.offset = file_.tellg();
        if (stored.size > size - stored.offset) return Verdict::damaged;
        entries_[key] = stored;
        at = stored.offset + stored.size;
    }
    return Verdict::taken;
} catch (const std::runtime_error&) {
    return Verdict::damaged;
}

std::string Journal::inputs_tag() {
    Hasher hasher;
    for (const fs::path& path : options_.inputs()) {
        hasher.add(to_bytes(path.string()));
        inputs_.try_emplace(path, Input{time_changed(path), {}});
    }
    return fmt::format("{:x}", hasher.digest());
}

// Work on a pipe, or on a file that has changed since it was read, could never be matched to its input again.
Journal::Digests Journal::digests() {
    Digests all = stored_inputs_;
    for (auto& [path, input] : inputs_) {
        const auto stored = std::ranges::find(stored_inputs_, path, &Digests::value_type::first);
        if (!input.digest) input.digest = stored != stored_inputs_.end() ? stored->second : digest_file(path);
        can_save_ = can_save_ && input.digest && time_changed(path) == input.changed;
        if (input.digest && stored == stored_inputs_.end()) all.emplace_back(path, *input.digest);
    }
    return all;
}

bool Journal::load(const std::string& key, const Transfer& transfer) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return false;
    Archive archive =
        reader_at(std::get<Stored>(found->second));  // No run records an entry before it has asked for it.
    try {
        transfer(archive);
    } catch (const std::system_error&) {
        throw;
    } catch (const std::runtime_error& error) {
        say(fmt::format("Part of the checkpoint is damaged ({}), so that step starts afresh.", error.what()));
        entries_.erase(found);
        return false;
    }
    if (!std::exchange(announced_, true)) say("Resuming from the checkpoint.");
    return true;
}

void Journal::record(const std::string& key, Bytes bytes) {
    std::erase_if(entries_, [inside = key + "/"](const auto& entry) { return entry.first.starts_with(inside); });
    entries_[key] = std::move(bytes);
    changed_ = true;
}

std::map<std::string, Journal::Stored> Journal::write(const fs::path& path, const Digests& inputs,
                                                      const std::string& key, const Transfer& transfer) {
    std::ofstream file(path, std::ios::binary);
    Hasher hasher;
    std::uint64_t written = 0;
    Archive archive([&](std::span<const std::byte> bytes) {
        hasher.add(bytes);
        written += bytes.size();
        if (!file.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size())))
            fail_to_save(path);
    });
    Bytes header = to_bytes(std::tuple(Signature{}, options_.identity, inputs));
    archive.copy(header.data(), header.size());

    std::map<std::string, Stored> places;
    const auto begin_entry = [&](std::string name, std::uint64_t size) {
        archive(name, size);
        places[name] = {written, size};
    };
    for (auto& [name, entry] : entries_) {
        if (name == key) continue;
        if (auto* bytes = std::get_if<Bytes>(&entry)) {
            begin_entry(name, bytes->size());
            archive.copy(bytes->data(), bytes->size());
            continue;
        }
        const Stored stored = std::get<Stored>(entry);
        begin_entry(name, stored.size);
        Archive old = reader_at(stored);
        Bytes block;
        for (std::uint64_t left = stored.size; left > 0; left -= block.size()) {
            block.resize(std::min<std::uint64_t>(left, 1U << 18U));
            old.copy(block.data(), block.size());
            archive.copy(block.data(), block.size());
        }
    }
    if (transfer) {
        std::uint64_t size = 0;
        Archive counter([&](std::span<const std::byte> bytes) { size += bytes.size(); });
        transfer(counter);
        begin_entry(key, size);
        transfer(archive);
    }
    std::uint64_t hash = hasher.digest();
    archive(hash);
    file.close();
    if (!file) fail_to_save(path);
    return places;
}

void Journal::save(const std::string& key, const Transfer& transfer) {
    const Digests inputs = digests();
    if (!can_save_ || (!changed_ && !transfer)) return;
    const fs::path& folder = options_.folder;
    fs::create_directories(folder);
    std::map<std::string, Stored> places;
    try {
        places = write(folder / "next", inputs, key, transfer);
        sync(folder / "next");
    } catch (...) {
        std::error_code ignored;
        fs::remove(folder / "next", ignored);  // A full disk needs the room back.
        throw;
    }
    if (current_is_whole_) fs::rename(folder / "current", folder / "previous");
    fs::rename(folder / "next", folder / "current");
    sync(folder);
    entries_ = {places.begin(), places.end()};
    file_ = std::ifstream(folder / "current", std::ios::binary);
    current_is_whole_ = announced_ = true;
    changed_ = false;
}

}  // namespace pathmine
