#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

namespace pathmine {

/// A fault in a stream of bytes, with its remedy. The splitter adds the file and the line.
class StreamError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class ByteSource {
public:
    ByteSource() = default;
    ByteSource(const ByteSource&) = delete;
    ByteSource& operator=(const ByteSource&) = delete;
    virtual ~ByteSource() = default;

    /// Fills the start of `out`, which has room for a few characters at least. Returns 0 only at the end.
    virtual std::size_t read(std::span<char> out) = 0;
};

using Bytes = std::unique_ptr<ByteSource>;

inline constexpr std::uint64_t end_of_file = std::numeric_limits<std::uint64_t>::max();

[[nodiscard]] Bytes open_bytes(const std::filesystem::path& path, std::uint64_t begin = 0,
                               std::uint64_t end = end_of_file);
/// Reads `count` bytes, or all that there are.
[[nodiscard]] std::string read_bytes(ByteSource& source, std::size_t count);
/// `head`, then `rest` unless it is null.
[[nodiscard]] Bytes prepend(std::string head, Bytes rest);
[[nodiscard]] Bytes gunzip(Bytes packed);
[[nodiscard]] Bytes unzstd(Bytes packed);

[[nodiscard]] bool is_utf8(const std::string& encoding);
/// Valid UTF-8. All text before an invalid byte is delivered before the error, which tells its line.
[[nodiscard]] Bytes decode(Bytes text, const std::string& encoding);

}  // namespace pathmine
