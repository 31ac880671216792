#include "pathmine/core/bytes.hpp"

#include <cstring>
#include <stdexcept>

namespace pathmine {

void Archive::copy(void* memory, std::size_t size) {
    if (size == 0) return;
    const std::span bytes(static_cast<std::byte*>(memory), size);
    if (!is_reading()) return sink_(bytes);
    if (size > left_) throw std::runtime_error("stored values end early");
    left_ -= size;
    source_(bytes);
}

std::uint64_t Archive::length(std::uint64_t size, std::size_t least_item_bytes) {
    copy(&size, sizeof size);
    if (is_reading() && size > left_ / least_item_bytes) throw std::runtime_error("stored values end early");
    return size;
}

Bytes write_bytes(const Transfer& transfer) {
    Bytes bytes;
    Archive archive([&](std::span<const std::byte> more) { bytes.insert(bytes.end(), more.begin(), more.end()); });
    transfer(archive);
    return bytes;
}

void read_bytes(std::span<const std::byte> bytes, const Transfer& transfer) {
    const auto source = [&](std::span<std::byte> target) {
        std::memcpy(target.data(), bytes.data(), target.size());
        bytes = bytes.subspan(target.size());
    };
    Archive archive(source, bytes.size());
    transfer(archive);
}

}  // namespace pathmine
