#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

// Values as bytes, for messages between ranks and for checkpoints. A value is trivially copyable; a string, vector,
// pair, tuple or variant of values; or a struct that lists its members:
//
//     auto fields() { return std::tie(ids, weights); }
namespace pathmine {

using Bytes = std::vector<std::byte>;

/// Writes values to a sink, or reads them from a source. One description of what to transfer serves both directions.
class Archive {
public:
    using Sink = std::function<void(std::span<const std::byte>)>;
    using Source = std::function<void(std::span<std::byte>)>;

    explicit Archive(Sink sink) : sink_(std::move(sink)) {}
    /// `source` holds `bytes` in all. Reading past them throws std::runtime_error.
    Archive(Source source, std::uint64_t bytes) : source_(std::move(source)), left_(bytes) {}

    [[nodiscard]] bool is_reading() const { return sink_ == nullptr; }

    template <class... Values>
    void operator()(Values&... values) {
        (transfer(values), ...);
    }
    /// Bytes whose number both sides know.
    void copy(void* memory, std::size_t size);

private:
    template <class T>
    static constexpr bool has_fields = requires(T& value) {
        value.fields();
    };
    template <class T>
    static constexpr bool is_flat = std::is_trivially_copyable_v<T> && !has_fields<T>;

    std::uint64_t length(std::uint64_t size, std::size_t least_item_bytes);

    template <class... Kinds>
    void transfer(std::variant<Kinds...>& value) {
        std::uint8_t index = value.index();
        copy(&index, 1);
        std::size_t place = 0;
        ((index == place++ && index != value.index() ? void(value = Kinds{}) : void()), ...);
        std::visit(*this, value);
    }

    template <class T>
    void transfer(T& value) {
        if constexpr (is_flat<T>) {
            copy(&value, sizeof(T));
        } else if constexpr (has_fields<T>) {
            std::apply(*this, value.fields());
        } else if constexpr (requires { value.resize(0); }) {
            using Element = typename T::value_type;
            const std::uint64_t size = length(value.size(), is_flat<Element> ? sizeof(Element) : 1);
            if (size != value.size()) value.resize(size);
            if constexpr (is_flat<Element>) {
                copy(value.data(), size * sizeof(Element));
            } else {
                for (Element& item : value) transfer(item);
            }
        } else {
            std::apply(*this, value);
        }
    }

    Sink sink_;
    Source source_;
    std::uint64_t left_ = 0;
};

/// Says what to write to an archive, or to read from it.
using Transfer = std::function<void(Archive&)>;

[[nodiscard]] Bytes write_bytes(const Transfer& transfer);
void read_bytes(std::span<const std::byte> bytes, const Transfer& transfer);

template <class T>
[[nodiscard]] Bytes to_bytes(const T& value) {
    return write_bytes([&](Archive& archive) { archive(const_cast<T&>(value)); });  // Writing only reads it.
}

/// @throws std::runtime_error if the bytes end early.
template <class T>
[[nodiscard]] T from_bytes(std::span<const std::byte> bytes) {
    T value{};
    read_bytes(bytes, [&](Archive& archive) { archive(value); });
    return value;
}

}  // namespace pathmine
