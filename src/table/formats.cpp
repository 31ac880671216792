#include "table/formats.hpp"

#include <glob.h>

#include <array>
#include <set>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t head_bytes = 64;

std::optional<StatFormat> stat_format(std::string_view head, const std::filesystem::path& path) {
    if (head.starts_with("\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x60"sv)) return StatFormat::sas;
    if (head.starts_with("HEADER RECORD*******LIB")) return StatFormat::sas_transport;
    if (head.starts_with("$FL2") || head.starts_with("$FL3")) return StatFormat::spss;
    // Before version 13, Stata wrote a release number and a byte order, and no signature.
    const bool old_stata =
        head.size() > 3 && head[0] >= 102 && head[0] <= 115 && (head[1] == 1 || head[1] == 2) && head[2] == 1;
    if (old_stata || head.starts_with("<stata_dta>")) return StatFormat::stata;
    if (lower_case(path.extension().string()) == ".por") return StatFormat::spss_portable;
    return std::nullopt;
}

void refuse_other_formats(std::string_view head, const std::filesystem::path& path) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 5> formats{{
        {"PK\x03\x04", "a workbook or a zip archive. Save the sheet as \"CSV UTF-8\", or unzip the archive"},
        {"\xD0\xCF\x11\xE0", "an Excel workbook. Save the sheet as \"CSV UTF-8\""},
        {"PAR1\x15",
         "a Parquet file. Convert it, for example with: duckdb -c \"COPY (FROM 'in.parquet') TO 'out.csv'\""},
        {"\xFD\x37zXZ", "compressed with xz. Unpack it, or compress it with gzip or zstd"},
        {"BZh91AY", "compressed with bzip2. Unpack it, or compress it with gzip or zstd"},
    }};
    for (const auto& [signature, advice] : formats) {
        if (head.starts_with(signature)) throw InputError("{} is {}.", path.string(), advice);
    }
}

std::string escape_pattern(const std::string& text) {
    std::string escaped;
    for (const char byte : text) {
        if ("*?[\\"sv.find(byte) != std::string_view::npos) escaped += '\\';
        escaped += byte;
    }
    return escaped;
}

std::set<std::filesystem::path> match_files(const std::string& pattern, const std::filesystem::path& folder) {
    std::error_code ignored;
    if (std::filesystem::exists(folder / pattern, ignored)) return {folder / pattern};
    const std::filesystem::path full = std::filesystem::path(escape_pattern(folder.string())) / pattern;
    glob_t found{};
    const std::unique_ptr<glob_t, decltype(&globfree)> release(&found, globfree);
    if (glob(full.c_str(), GLOB_NOSORT, nullptr, &found) != 0) {  // NOLINT(concurrency-mt-unsafe): no tilde expansion
        throw InputError("no file matches {}. Check the path.", (folder / pattern).string());
    }
    return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

}  // namespace

OpenText open_text(const std::filesystem::path& path, const ReadOptions& options) {
    Bytes bytes = open_bytes(path);
    std::string head = read_bytes(*bytes, head_bytes);
    const bool gzip = head.starts_with("\x1F\x8B");
    const bool zstd = head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("\x50\x2A\x4D\x18");
    if (gzip || zstd) {
        bytes = (gzip ? gunzip : unzstd)(prepend(head, std::move(bytes)));
        try {
            head = read_bytes(*bytes, head_bytes);
        } catch (const StreamError& error) {
            throw InputError("{}: {}", path.string(), error.what());
        }
    }
    refuse_other_formats(head, path);
    const bool seekable = !gzip && !zstd && std::filesystem::is_regular_file(path);
    const auto format = stat_format(head, path);
    if (!format) {
        return {.text = decode(prepend(head, std::move(bytes)), options.encoding),
                .verbatim = seekable && is_utf8(options.encoding)};
    }
    if (!seekable) {
        throw InputError("{} is a SAS, Stata or SPSS file, compressed or in a pipe. Unpack it to a file.",
                         path.string());
    }
    if (options.ragged) {
        throw InputError("{} is a table, not a file of baskets. Read it with --id and --code.", path.string());
    }
    // A transport file states no row count, but is made of whole records.
    constexpr std::uintmax_t record_bytes = 80;
    if (format == StatFormat::sas_transport && std::filesystem::file_size(path) % record_bytes != 0) {
        throw InputError("{} is truncated. Copy it again.", path.string());
    }
    LabelValues label_values;
    Bytes text = decode(open_stat_file(path, *format, options, label_values), "UTF-8");
    return {.text = std::move(text), .generated = true, .label_values = std::move(label_values)};
}

std::vector<std::filesystem::path> find_files(std::span<const std::string> patterns,
                                              const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    std::set<std::filesystem::path> seen;
    for (const std::string& pattern : patterns) {
        for (const std::filesystem::path& file : match_files(pattern, folder)) {
            std::error_code error;
            const std::filesystem::path real = std::filesystem::canonical(file, error);
            if (seen.insert(error ? file : real).second) files.push_back(file);
        }
    }
    return files;
}

}  // namespace pathmine
