#include "pathmine/output/run_folder.hpp"

#include <fmt/format.h>

#include <chrono>
#include <set>
#include <stdexcept>

#include "output/files.hpp"
#include "output/hdf5_file.hpp"
#include "output/run_json.hpp"
#include "output/staging.hpp"
#include "pathmine/output/csv.hpp"
#include "pathmine/output/report.hpp"
#include "pathmine/output/share.hpp"

namespace pathmine {
namespace {

namespace fs = std::filesystem;

fs::path subfolder(const Results& part) {
    return part.folder.empty() ? "" : output::safe_name(part.folder);
}

void check_lengths(const Table& table) {
    for (const Column& column : table.columns) {
        if (column.size() == table.rows()) continue;
        throw std::logic_error(fmt::format("column {} of table {} has the wrong length", column.name, table.name));
    }
}

}  // namespace

struct RunFolder::State {
    State(const fs::path& path, bool overwrite) : staging(path, overwrite), hdf5(staging.file("results.h5")) {}

    fs::path claim(const fs::path& folder, const std::string& name, const char* extension) {
        return staging.file(output::claim_name(taken, (folder / output::safe_name(name)).string()) + extension);
    }

    void write_tables(const Results& part) {
        for (const Table& table : part.tables) {
            check_lengths(table);
            if (!table.saved) continue;
            const fs::path csv = claim(subfolder(part), table.name, ".csv");
            write_csv(table, csv);
            hdf5.write_table(fs::path("/") / (part.folder.empty() ? "tables" : subfolder(part)) / csv.stem(), table);
        }
    }

    void write_report(const fs::path& folder, std::span<const Results> parts, const RunRecord& record) {
        const auto save_figure = [&](const Results& part, const Chart& chart, std::string_view svg) {
            output::write_file(claim(folder / subfolder(part) / "figures", chart.name, ".svg"), svg);
        };
        output::write_file(staging.file(folder / "report.html"), render_report(parts, record, save_figure));
    }

    // Nothing but the command's name and the protected results gets here: settings can hold paths, codes and levels.
    void write_share(std::span<const Results> shown, const std::string& command, std::uint64_t min_cell) {
        const fs::path folder = "share";
        for (const Results& part : shown) {
            for (const Table& table : part.tables) {
                check_lengths(table);
                if (table.saved) write_csv(table, claim(folder / subfolder(part), table.name, ".csv"));
            }
        }
        write_report(folder, shown, {.command = command});
        output::write_file(staging.file(folder / "checker_note.txt"), checker_note(shown, command, min_cell));
    }

    output::Staging staging;
    output::Hdf5File hdf5;
    std::set<std::string> taken;
};

void RunFolder::check(const fs::path& path, bool overwrite) {
    output::Staging::check(path, overwrite);
}

RunFolder::RunFolder(const fs::path& path, bool overwrite) : state_(std::make_unique<State>(path, overwrite)) {}

RunFolder::~RunFolder() = default;

fs::path RunFolder::file(const fs::path& name) {
    return state_->staging.file(name);
}

void RunFolder::create_array(const std::string& name, NumberType type, std::uint64_t length) {
    state_->hdf5.create_array(name, type, length);
}

void RunFolder::append(const std::string& name, std::span<const std::byte> numbers) {
    state_->hdf5.append(name, numbers);
}

std::uint64_t RunFolder::keep_array(const std::string& name, const fs::path& link) {
    const std::uint64_t offset = state_->hdf5.sync_array(name);
    const fs::path source = file("results.h5");
    const fs::path aside = link.string() + ".next";
    std::error_code error;
    if (fs::equivalent(source, link, error)) return offset;
    fs::remove(aside);
    fs::create_hard_link(source, aside, error);
    if (error) fs::copy_file(source, aside);  // Some file systems have no links.
    fs::rename(aside, link);
    return offset;
}

void RunFolder::write_texts(const std::string& name, std::span<const std::string> texts) {
    state_->hdf5.write_texts(name, texts);
}

void RunFolder::finish(std::span<const Results> parts, const RunRecord& record) {
    const auto start = std::chrono::steady_clock::now();
    for (const Results& part : parts) state_->write_tables(part);
    state_->hdf5.close();

    state_->write_report("", parts, record);
    state_->write_share(protect(parts, record.min_cell), record.command, record.min_cell);

    const std::string run = output::run_json(record, state_->staging.files(), start);
    output::write_file(file(output::run_file), run);
    state_->staging.commit(record.inputs);
}

}  // namespace pathmine
