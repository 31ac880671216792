#include "output/staging.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "output/run_json.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/output/run_folder.hpp"

// The work folder holds `lock`, `new/` and, during a commit, `old/`. A commit moves the earlier run's files to old/
// and then the new ones into place. run.json leaves first and arrives last, so a folder that has one is whole, and a
// commit that was killed can be told by new/run.json beside old/, and undone.
namespace pathmine::output {
namespace {

namespace fs = std::filesystem;

constexpr const char* work_name = ".pathmine";

bool present(const fs::path& path) {
    return fs::exists(fs::symlink_status(path));
}

std::vector<fs::path> files_under(const fs::path& folder) {
    std::vector<fs::path> names;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (!fs::is_directory(entry.symlink_status())) names.push_back(entry.path().lexically_relative(folder));
    }
    std::ranges::sort(names);
    return names;
}

void move_file(const fs::path& from, const fs::path& to, const fs::path& name) {
    fs::create_directories((to / name).parent_path());
    fs::rename(from / name, to / name);
    for (fs::path parent = name.parent_path(); !parent.empty(); parent = parent.parent_path()) {
        rmdir((from / parent).c_str());  // Only if that emptied it.
    }
}

bool commit_was_cut(const fs::path& work) {
    return present(work / "old") && present(work / "new" / run_file);
}

void check_contents(const fs::path& folder, bool overwrite) {
    if (commit_was_cut(folder / work_name)) return;  // It is undone under the lock, and checked then.
    if (files_of_run(folder)) {
        if (overwrite) return;
        throw InputError("{} holds a finished run. Add --overwrite to replace it, or choose another --out",
                         folder.string());
    }
    for (const auto& entry : fs::directory_iterator(folder)) {
        if (entry.path().filename() == work_name || entry.path().filename() == RunFolder::checkpoint_name) continue;
        throw InputError("{} holds files that are not from a finished pathmine run. Choose a new or empty --out folder",
                         folder.string());
    }
}

// False only if another process holds the lock. A file system that has no locks should not stop the run.
bool try_lock(const FileHandle& file, int kind) {
    return flock(fileno(file.get()), kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

[[noreturn]] void fail_as_busy(const fs::path& folder) {
    throw InputError("another pathmine job is writing to {}. Wait for it, or choose another --out", folder.string());
}

}  // namespace

void Staging::check(const fs::path& folder, bool overwrite) {
    if (folder.empty()) throw InputError("--out is empty. Name a folder for the results");
    try {
        fs::path existing = fs::absolute(folder);
        while (!present(existing)) existing = existing.parent_path();
        if (!fs::is_directory(existing)) {
            throw InputError("{} is not a folder. Choose another --out", existing.string());
        }
        if (access(existing.c_str(), W_OK | X_OK) != 0) fail_to_write(folder, std::generic_category().message(errno));
        if (!fs::exists(folder)) return;
        const FileHandle lock(std::fopen((folder / work_name / "lock").c_str(), "re"), std::fclose);
        if (lock && !try_lock(lock, LOCK_SH)) fail_as_busy(folder);
        check_contents(folder, overwrite);
    } catch (const fs::filesystem_error& error) {
        fail_to_write(folder, error.code().message());
    }
}

Staging::Staging(fs::path folder, bool overwrite) : folder_(std::move(folder)), work_(folder_ / work_name) {
    check(folder_, overwrite);
    try {
        make_folders();
        lock();
        roll_back();
        check_contents(folder_, overwrite);  // Another job may have finished since the first look.
        // A project's set-group-id bit stays, because group quotas depend on it.
        fs::permissions(folder_, fs::perms::owner_all | (fs::status(folder_).permissions() & fs::perms::set_gid));
        fs::create_directory(work_ / "new");
    } catch (const fs::filesystem_error& error) {
        release();
        fail_to_write(folder_, error.code().message());
    } catch (...) {
        release();
        throw;
    }
}

Staging::~Staging() {
    release();
}

void Staging::make_folders() {
    fs::path path;
    for (const fs::path& part : work_) {
        path /= part;
        if (fs::create_directory(path)) made_.insert(made_.begin(), path);
    }
}

void Staging::lock() {
    const fs::path path = work_ / "lock";
    FileHandle file(std::fopen(path.c_str(), "a+e"), std::fclose);
    if (!file) fail_to_write(folder_, std::generic_category().message(errno));
    // A job that ends removes its lock file, perhaps just after we opened it.
    struct stat held {};
    if (!try_lock(file, LOCK_EX) || fstat(fileno(file.get()), &held) != 0 || held.st_nlink == 0) fail_as_busy(folder_);
    lock_ = std::move(file);
}

void Staging::roll_back() const {
    if (commit_was_cut(work_)) {
        for (const fs::path& name : files_of_run(work_ / "new").value_or(std::vector<fs::path>{})) {
            if (!present(work_ / "new" / name) && present(folder_ / name)) move_file(folder_, work_ / "new", name);
        }
        std::vector<fs::path> earlier = files_under(work_ / "old");
        std::ranges::partition(earlier, [](const fs::path& name) { return name != run_file; });
        for (const fs::path& name : earlier) move_file(work_ / "old", folder_, name);
    }
    fs::remove_all(work_ / "old");
    fs::remove_all(work_ / "new");
}

void Staging::release() noexcept {
    if (lock_) {
        try {
            roll_back();
        } catch (const std::exception&) {
            return;  // Everything stays in the work folder, for the next run to put back.
        }
        unlink((work_ / "lock").c_str());
        lock_.reset();
        rmdir(work_.c_str());
    }
    for (const fs::path& folder : made_) rmdir(folder.c_str());  // Only empty ones go.
}

fs::path Staging::file(const fs::path& name) const {
    fs::path path = work_ / "new" / name;
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    if (error) fail_to_write(path, error.message());
    return path;
}

std::vector<fs::path> Staging::files() const {
    return files_under(work_ / "new");
}

void Staging::commit(std::span<const fs::path> inputs) try {
    const std::vector<fs::path> fresh = files_of_run(work_ / "new").value_or(std::vector<fs::path>{});
    std::vector<fs::path> earlier = files_of_run(folder_).value_or(std::vector<fs::path>{});
    std::erase_if(earlier, [&](const fs::path& name) { return !fs::is_regular_file(folder_ / name); });
    for (const fs::path& name : fresh) {
        if (!present(folder_ / name) || std::ranges::find(earlier, name) != earlier.end()) continue;
        throw InputError("{} is not from the earlier run, and would be replaced. Move it, or choose another --out",
                         (folder_ / name).string());
    }
    for (const fs::path& name : earlier) {
        std::error_code ignored;
        const auto is_it = [&](const fs::path& input) { return fs::equivalent(input, folder_ / name, ignored); };
        if (std::ranges::none_of(inputs, is_it)) continue;
        throw InputError("--overwrite would remove the input {}. Choose another --out", (folder_ / name).string());
    }
    fs::create_directory(work_ / "old");
    std::ranges::reverse(earlier);
    for (const fs::path& name : earlier) move_file(folder_, work_ / "old", name);
    for (const fs::path& name : fresh) move_file(work_ / "new", folder_, name);
    release();
} catch (const fs::filesystem_error& error) {
    fail_to_write(error.path1(), error.code().message());
}

}  // namespace pathmine::output
