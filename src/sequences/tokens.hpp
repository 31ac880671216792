#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/data/sequences.hpp"
#include "sequences/prefix_plan.hpp"

namespace pathmine {

/// What a measure aligns: a period or a spell, with as much of its surroundings as its costs depend on.
struct Element {
    State state = 0;
    State neighbour = 0;
    std::uint16_t duration = 1;  ///< 0 marks the element that opens a sequence.

    [[nodiscard]] bool opens() const { return duration == 0; }
    bool operator==(const Element&) const = default;
};

/// How a sequence is cut into elements.
enum class Reading : std::uint8_t {
    periods,
    spells,
    periods_in_spells,  ///< Each period knows the duration of its spell.
    with_next,          ///< The last period is its own neighbour.
    with_previous,      ///< The first period is its own neighbour, and opens the sequence.
    opened,             ///< As `with_previous`, but an added copy of the first period opens the sequence.
};

/// The number of an element.
using Token = std::uint16_t;

/// Sequences of tokens. They are kept as bytes, so that a PrefixPlan finds what they share.
struct TokenList {
    /// @throws InputError if there are more kinds of element than tokens.
    TokenList(const SequenceList& sequences, Reading reading);

    [[nodiscard]] static Token at(const State* tokens, std::size_t place) {
        Token token = 0;
        std::memcpy(&token, tokens + place * sizeof token, sizeof token);
        return token;
    }
    [[nodiscard]] Token at(Item item, std::size_t place) const { return at(bytes[item].data(), place); }
    [[nodiscard]] std::size_t size() const { return bytes.size(); }
    [[nodiscard]] std::size_t length(Item item) const { return bytes[item].size() / sizeof(Token); }
    [[nodiscard]] std::size_t longest(std::span<const Item> items) const;

    /// Its steps count tokens, and may be empty.
    [[nodiscard]] PrefixPlan plan(std::span<const Item> rows) const;

    /// Has `fill` write the tile with the columns in order of length, then puts them back. The lanes of a vector all
    /// run as long as its longest column.
    void fill_by_length(std::span<const Item> columns, Tile& tile,
                        const std::function<void(std::span<const Item>)>& fill) const;

    std::vector<Element> elements;  ///< By token.
    SequenceList bytes;
    std::size_t most_runs = 0;  ///< No sequence has more kinds of token.
};

}  // namespace pathmine
