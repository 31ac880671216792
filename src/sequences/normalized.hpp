#pragma once

#include <memory>

#include "pathmine/sequences/measures.hpp"

namespace pathmine {

/// What a normalisation must know of an edit distance.
struct EditScale {
    double indel;         ///< The largest.
    double substitution;  ///< The most that aligning two periods can cost.
};

/// `normalization` is neither `none` nor `automatic`.
[[nodiscard]] std::unique_ptr<Dissimilarity> normalize(std::unique_ptr<Dissimilarity> raw,
                                                       const SequenceList& sequences, Normalization normalization,
                                                       EditScale scale);

}  // namespace pathmine
