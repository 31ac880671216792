#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>

struct XXH3_state_s;

namespace pathmine {

/// The 64-bit XXH3 of all the bytes added.
class Hasher {
public:
    Hasher();

    void add(std::span<const std::byte> bytes);
    [[nodiscard]] std::uint64_t digest() const;

private:
    std::shared_ptr<XXH3_state_s> state_;
};

/// Passes `count` bytes of a file, from `offset` on, to `take`, a block at a time. False if they cannot all be read.
bool read_blocks(const std::filesystem::path& path, std::uint64_t offset, std::uint64_t count,
                 const std::function<void(std::span<const std::byte>)>& take);

struct FileDigest {
    std::uint64_t bytes = 0;
    std::uint64_t hash = 0;

    bool operator==(const FileDigest&) const = default;
};

/// None for what cannot be read twice, such as a pipe.
[[nodiscard]] std::optional<FileDigest> digest_file(const std::filesystem::path& path);

}  // namespace pathmine
