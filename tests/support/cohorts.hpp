#pragma once

#include <string>
#include <vector>

#include "pathmine/data/sequences.hpp"

namespace pathmine::test {

/// A cohort with a patient for each word, whose letters are its states.
[[nodiscard]] inline Sequences cohort_of(const std::vector<std::string>& words, std::vector<double> weights = {}) {
    SequenceRows rows;
    std::string letters;
    for (const std::string& word : words) {
        std::vector<State> states;
        for (const char letter : word) {
            if (letters.find(letter) == std::string::npos) letters += letter;
            states.push_back(static_cast<State>(letters.find(letter)));
        }
        rows.sequences.push_back(states);
        rows.ids.push_back(std::to_string(rows.ids.size() + 1));
    }
    for (const char letter : letters) rows.states.emplace_back(1, letter);
    rows.weights = std::move(weights);
    return make_sequences(std::move(rows));
}

}  // namespace pathmine::test
