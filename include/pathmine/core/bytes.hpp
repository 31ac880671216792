#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

// Values as bytes, for messages between ranks. A value is trivially copyable, a string, vector, pair or tuple of
// values, or a struct that lists its members:
//
//     auto fields() { return std::tie(ids, weights); }
namespace pathmine {

using Bytes = std::vector<std::byte>;

namespace detail {

template <class T>
concept HasFields = requires(T& value) {
    value.fields();
};
template <class T>
concept Flat = std::is_trivially_copyable_v<T> && !HasFields<T>;
template <class T>
concept Resizable = requires(T& value) {
    value.resize(0);
};

// One walk serves both directions: `archive` either reads or writes each run of flat bytes.
template <class Archive, class T>
void walk(Archive& archive, T& value) {
    if constexpr (Flat<T>) {
        archive.copy(&value, sizeof(T));
    } else if constexpr (HasFields<T>) {
        std::apply([&](auto&... field) { (walk(archive, field), ...); }, value.fields());
    } else if constexpr (Resizable<T>) {
        using Item = typename T::value_type;
        std::uint64_t size = value.size();
        archive.length(size, Flat<Item> ? sizeof(Item) : 1);
        if (size != value.size()) value.resize(size);
        if constexpr (Flat<Item>) {
            if (size > 0) archive.copy(value.data(), size * sizeof(Item));
        } else {
            for (Item& item : value) walk(archive, item);
        }
    } else {
        std::apply([&](auto&... field) { (walk(archive, field), ...); }, value);
    }
}

struct ByteWriter {
    Bytes bytes;
    void copy(const void* source, std::size_t size);
    void length(std::uint64_t& size, std::size_t /*least_item_bytes*/) { copy(&size, sizeof size); }
};

struct ByteReader {
    std::span<const std::byte> rest;
    void copy(void* target, std::size_t size);
    void length(std::uint64_t& size, std::size_t least_item_bytes);
};

}  // namespace detail

template <class T>
[[nodiscard]] Bytes to_bytes(const T& value) {
    detail::ByteWriter writer;
    detail::walk(writer, const_cast<T&>(value));  // The writer only reads.
    return std::move(writer.bytes);
}

/// @throws std::runtime_error if the bytes end early.
template <class T>
[[nodiscard]] T from_bytes(std::span<const std::byte> bytes) {
    T value{};
    detail::ByteReader reader{bytes};
    detail::walk(reader, value);
    return value;
}

}  // namespace pathmine
