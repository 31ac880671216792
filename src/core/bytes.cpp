#include "pathmine/core/bytes.hpp"

namespace pathmine::detail {

void ByteWriter::copy(const void* source, std::size_t size) {
    const auto* first = static_cast<const std::byte*>(source);
    bytes.insert(bytes.end(), first, first + size);
}

void ByteReader::copy(void* target, std::size_t size) {
    if (size > rest.size()) throw std::runtime_error("stored values end early");
    std::memcpy(target, rest.data(), size);
    rest = rest.subspan(size);
}

void ByteReader::length(std::uint64_t& size, std::size_t least_item_bytes) {
    copy(&size, sizeof size);
    if (size > rest.size() / least_item_bytes) throw std::runtime_error("stored values end early");
}

}  // namespace pathmine::detail
