#include "output/files.hpp"

#include <cctype>
#include <cerrno>
#include <system_error>
#include <utility>

#include "pathmine/core/errors.hpp"

namespace pathmine::output {

void fail_to_write(const std::filesystem::path& path, std::string_view cause) {
    throw InputError("cannot write {}: {}. Choose an --out folder that has room and that you may write to",
                     path.string(), cause);
}

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "wbe"), std::fclose) {
    if (!file_) fail_to_write(path_, std::generic_category().message(errno));
}

void OutputFile::write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
        fail_to_write(path_, std::generic_category().message(errno));
    }
}

void OutputFile::close() {
    if (std::fclose(file_.release()) != 0) fail_to_write(path_, std::generic_category().message(errno));
}

void write_file(const std::filesystem::path& path, std::string_view content) {
    OutputFile file(path);
    file.write(content);
    file.close();
}

std::string safe_name(std::string_view name) {
    constexpr std::size_t longest = 120;
    std::string safe(name.substr(0, longest));
    for (char& letter : safe) {
        if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '-') letter = '_';
    }
    return safe.empty() || safe.front() == '-' ? "_" + safe : safe;
}

std::string claim_name(std::set<std::string>& taken, const std::string& name) {
    std::string free = name;
    for (int copy = 2; !taken.insert(free).second; ++copy) free = fmt::format("{}_{}", name, copy);
    return free;
}

}  // namespace pathmine::output
