#include "pathmine/records/text_index.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "pathmine/core/checked.hpp"

namespace pathmine {
namespace {

std::uint32_t hash_of(std::string_view text) {
    return static_cast<std::uint32_t>(XXH3_64bits(text.empty() ? "" : text.data(), text.size()));
}

}  // namespace

inline std::size_t TextIndex::place(std::string_view text, std::uint32_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
        const Slot slot = slots_[at];
        if (slot.number == absent || (slot.hash == hash && (*this)[slot.number] == text)) return at;
    }
}

std::uint32_t TextIndex::find(std::string_view text) const {
    return slots_[place(text, hash_of(text))].number;
}

std::uint32_t TextIndex::add(std::string_view text) {
    return add_hashed(text, hash_of(text));
}

std::vector<std::uint32_t> TextIndex::add_all(std::span<const std::string_view> texts) {
    constexpr std::size_t run = 64;
    std::vector<std::uint32_t> numbers(texts.size());
    std::array<std::uint32_t, run> hashes{};
    for (std::size_t first = 0; first < texts.size(); first += run) {
        const std::size_t count = std::min(run, texts.size() - first);
        const std::size_t mask = slots_.size() - 1;
        for (std::size_t i = 0; i < count; ++i)
            __builtin_prefetch(&slots_[(hashes[i] = hash_of(texts[first + i])) & mask]);
        for (std::size_t i = 0; i < count; ++i) {
            std::size_t at = hashes[i] & mask;
            while (slots_[at].number != absent && slots_[at].hash != hashes[i]) at = (at + 1) & mask;
            numbers[first + i] = slots_[at].number == absent ? 0 : slots_[at].number;  // A guess, until it is added.
            __builtin_prefetch(&starts_[numbers[first + i]]);
        }
        for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(texts_.data() + starts_[numbers[first + i]]);
        for (std::size_t i = 0; i < count; ++i) numbers[first + i] = add_hashed(texts[first + i], hashes[i]);
    }
    return numbers;
}

std::uint32_t TextIndex::add_hashed(std::string_view text, std::uint32_t hash) {
    Slot& slot = slots_[place(text, hash)];
    if (slot.number != absent) return slot.number;
    const auto number = static_cast<std::uint32_t>(narrow<std::int32_t>(size()));
    slot = {hash, number};
    texts_ += text;
    starts_.push_back(texts_.size());
    if (2 * size() > slots_.size()) grow();
    return number;
}

void TextIndex::grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    const std::size_t mask = slots_.size() - 1;
    for (const Slot slot : old) {
        if (slot.number == absent) continue;
        std::size_t at = slot.hash & mask;
        while (slots_[at].number != absent) at = (at + 1) & mask;
        slots_[at] = slot;
    }
}

std::vector<std::uint32_t> TextIndex::order() const {
    std::vector<std::uint32_t> numbers(size());
    std::iota(numbers.begin(), numbers.end(), 0);
    std::ranges::sort(numbers, {}, [&](std::uint32_t number) {
        const std::string_view text = (*this)[number];
        return std::pair(text.size(), text);
    });
    return numbers;
}

}  // namespace pathmine
