#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"
#include "sequences/subsequence_products.hpp"

namespace pathmine {

/// The Euclidean distance between the vectors that count each subsequence's embeddings (Elzinga and Studer 2015).
/// The counts can double with each period, so these distances may span hundreds of orders of magnitude.
class Subsequences final : public Dissimilarity {
public:
    enum class Form : std::uint8_t {
        whole,       ///< Refused unless every distance keeps three digits.
        cosine,      ///< One less the cosine between the two vectors.
        float_bits,  ///< Each cell holds a 32-bit float.
    };

    /// With `tpow` the subsequences are of spells, and an embedding counts the sum of its durations to that power.
    /// @throws InputError if the form cannot hold the distances.
    Subsequences(const SequenceList& sequences, std::optional<double> tpow, Form form);

    [[nodiscard]] std::size_t size() const override { return squares_.size(); }
    [[nodiscard]] Distance bound() const override { return form_ == Form::float_bits ? UINT32_MAX : distance_limit; }
    [[nodiscard]] double unit() const override { return 1 / scale_; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override;
    [[nodiscard]] double distance(Item a, Item b, double product) const;
    [[nodiscard]] bool any_closer_than(double least) const;

    SubsequenceProducts products_;
    Form form_;
    std::vector<double> squares_;  ///< Each vector's product with itself.
    double scale_ = 1;
};

}  // namespace pathmine
