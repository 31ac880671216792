#pragma once

#include <span>
#include <string>
#include <vector>

#include "pathmine/data/sequences.hpp"

namespace pathmine {

/// Puts a channel's rows in the order of the first channel's, which it may be.
/// @throws InputError unless both have the same patients, once each, with the same weights and number of periods.
void match_patients(const SequenceRows& first, SequenceRows& channel, const std::string& file_name);

/// States such as "on/off". A channel that has ended is `missing` while another goes on, and so may be empty.
/// `declared` lists all combined states, or none.
[[nodiscard]] SequenceRows combine_channels(std::span<const SequenceRows> channels, std::vector<std::string> declared);

}  // namespace pathmine
