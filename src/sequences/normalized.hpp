#pragma once

#include <memory>

#include "pathmine/sequences/measures.hpp"

namespace pathmine {

/// What a normalisation must know of an edit distance.
struct EditScale {
    double indel;                    ///< The largest.
    double substitution;             ///< The most that aligning two periods can cost.
    double both_indels = 2 * indel;  ///< What the Yujian-Bo form charges for a period of each sequence.
};

/// `normalization` is neither `none` nor `automatic`.
[[nodiscard]] std::unique_ptr<Dissimilarity> normalize(std::unique_ptr<Dissimilarity> raw,
                                                       const SequenceList& sequences, Normalization normalization,
                                                       EditScale scale);

}  // namespace pathmine
