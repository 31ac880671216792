#include "output/run_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "output/files.hpp"
#include "pathmine/core/hash.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine::output {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

// A pipe cannot be read twice, and a file that has gone since is no reason to lose the results: both get no hash.
Json describe_input(const fs::path& path) {
    Json input{{"path", path.string()}, {"bytes", nullptr}, {"xxh3", nullptr}};
    if (const auto digest = digest_file(path)) {
        input["bytes"] = digest->bytes;
        input["xxh3"] = fmt::format("{:016x}", digest->hash);
    }
    return input;
}

Json describe_phases(std::vector<PhaseRecord> phases, std::chrono::steady_clock::time_point write_start) {
    auto write = std::ranges::find(phases, "write", &PhaseRecord::name);
    if (write == phases.end()) write = phases.insert(write, {.name = "write"});
    write->peak_bytes = peak_resident_bytes();
    write->seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - write_start).count();
    write->coordinator_seconds = write->serial_seconds = write->seconds;
    Json list = Json::array();
    for (const PhaseRecord& phase : phases) {
        list.push_back({{"name", phase.name},
                        {"seconds", phase.seconds},
                        {"peak_bytes", phase.peak_bytes},
                        {"coordinator_seconds", phase.coordinator_seconds},
                        {"serial_seconds", phase.serial_seconds},
                        {"bytes_sent", phase.bytes_sent},
                        {"bytes_received", phase.bytes_received},
                        {"messages", phase.messages}});
    }
    return list;
}

bool stays_inside(const fs::path& name) {
    return !name.empty() && name.is_relative() && std::ranges::find(name, "..") == name.end();
}

}  // namespace

std::string run_json(const RunRecord& record, std::span<const fs::path> files,
                     std::chrono::steady_clock::time_point write_start) {
    Json run{{"program", "pathmine"},      {"version", version()},    {"format_version", format_version},
             {"command", record.command},  {"ranks", record.ranks},   {"threads", record.threads},
             {"settings", Json::object()}, {"inputs", Json::array()}, {"phases", nullptr},
             {"files", Json::array()}};
    for (const auto& [key, value] : record.settings) run["settings"][key] = value;
    for (const fs::path& input : record.inputs) run["inputs"].push_back(describe_input(input));
    for (const fs::path& file : files) run["files"].push_back(file.string());
    run["phases"] = describe_phases(record.phases, write_start);
    return run.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::optional<std::vector<fs::path>> files_of_run(const fs::path& folder) {
    const FileHandle file(std::fopen((folder / run_file).c_str(), "rbe"), std::fclose);
    if (!file) return std::nullopt;
    try {
        const Json run = Json::parse(file.get());
        if (run.at("program") != "pathmine") return std::nullopt;
        std::vector<fs::path> files;
        for (const Json& name : run.at("files")) files.emplace_back(name.get<std::string>());
        if (!std::ranges::all_of(files, stays_inside)) return std::nullopt;
        files.emplace_back(run_file);
        return files;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

}  // namespace pathmine::output
