#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <string_view>

namespace pathmine::output {

using FileHandle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// @throws InputError that names the file and the cause.
[[noreturn]] void fail_to_write(const std::filesystem::path& path, std::string_view cause);

/// A file whose every write is checked. Only `close` shows that it is whole.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);
    void write(std::string_view bytes);
    void close();

private:
    std::filesystem::path path_;
    FileHandle file_;
};

void write_file(const std::filesystem::path& path, std::string_view content);

/// A name of ASCII letters, digits, `-` and `_` alone, which is harmless in a path or a shell.
[[nodiscard]] std::string safe_name(std::string_view name);

/// `name`, or `name_2` and so on if that is taken.
[[nodiscard]] std::string claim_name(std::set<std::string>& taken, const std::string& name);

}  // namespace pathmine::output
