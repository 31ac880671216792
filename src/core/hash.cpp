#include "pathmine/core/hash.hpp"

#include <xxhash.h>

#include <algorithm>
#include <fstream>
#include <new>
#include <vector>

namespace pathmine {

Hasher::Hasher() : state_(XXH3_createState(), XXH3_freeState) {
    if (!state_) throw std::bad_alloc();
    XXH3_64bits_reset(state_.get());
}

void Hasher::add(std::span<const std::byte> bytes) {
    XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
}

std::uint64_t Hasher::digest() const {
    return XXH3_64bits_digest(state_.get());
}

bool read_blocks(const std::filesystem::path& path, std::uint64_t offset, std::uint64_t count,
                 const std::function<void(std::span<const std::byte>)>& take) {
    std::ifstream file(path, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(offset));
    for (std::vector<std::byte> block; file && count > 0; count -= block.size()) {
        block.resize(std::min<std::uint64_t>(count, 1U << 18U));
        if (file.read(reinterpret_cast<char*>(block.data()), static_cast<std::streamsize>(block.size()))) take(block);
    }
    return file.good();
}

std::optional<FileDigest> digest_file(const std::filesystem::path& path) {
    std::error_code error;
    const std::uint64_t bytes = std::filesystem::file_size(path, error);
    Hasher hasher;
    if (error || !read_blocks(path, 0, bytes, [&](auto block) { hasher.add(block); })) return std::nullopt;
    return FileDigest{bytes, hasher.digest()};
}

}  // namespace pathmine
