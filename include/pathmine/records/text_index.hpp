#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace pathmine {

/// Numbers distinct texts from 0 as they come. It keeps them end to end, since a region has millions of ids.
class TextIndex {
public:
    static constexpr std::uint32_t absent = 0xFFFF'FFFF;

    std::uint32_t add(std::string_view text);
    /// As `add` for each in turn. In a large index it is several times faster, since its cache misses overlap.
    [[nodiscard]] std::vector<std::uint32_t> add_all(std::span<const std::string_view> texts);
    [[nodiscard]] std::uint32_t find(std::string_view text) const;
    [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
    [[nodiscard]] std::string_view operator[](std::size_t number) const {
        return {texts_.data() + starts_[number], starts_[number + 1] - starts_[number]};
    }
    /// The numbers in a canonical order of their texts: shorter first, then by bytes, so that whole numbers rise.
    [[nodiscard]] std::vector<std::uint32_t> order() const;

    auto fields() { return std::tie(texts_, starts_, slots_); }

private:
    struct Slot {
        std::uint32_t hash = 0;
        std::uint32_t number = absent;
    };
    [[nodiscard]] std::size_t place(std::string_view text, std::uint32_t hash) const;
    std::uint32_t add_hashed(std::string_view text, std::uint32_t hash);
    void grow();

    std::string texts_;
    std::vector<std::uint64_t> starts_ = {0};
    std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace pathmine
