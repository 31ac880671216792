#include "analysis/sequence_channels.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <unordered_map>

#include "pathmine/core/errors.hpp"
#include "pathmine/sequences/measures.hpp"
#include "table/could_be_id.hpp"

namespace pathmine {
namespace {

constexpr int ended = -1;

/// Numbers the combinations of the channels' states.
class Combiner {
public:
    Combiner(std::span<const SequenceRows> channels, std::vector<std::string> declared)
        : channels_(channels), closed_(!declared.empty()), labels_(std::move(declared)) {}

    State code(const std::vector<int>& parts) {
        if (parts != last_parts_) {
            auto found = known_.find(parts);
            if (found == known_.end()) found = known_.emplace(parts, add(label_of(parts))).first;
            last_parts_ = parts;
            last_code_ = found->second;
        }
        return last_code_;
    }
    [[nodiscard]] const std::vector<std::string>& labels() const { return labels_; }

private:
    [[nodiscard]] std::string label_of(const std::vector<int>& parts) const {
        std::string label;
        bool any = false;
        for (std::size_t c = 0; c < parts.size(); ++c) {
            const std::string_view part = parts[c] == ended ? missing_state : channels_[c].states[parts[c]];
            if (part.find(channel_separator) != std::string_view::npos)
                throw InputError("the state \"{}\" has a {}, which joins the channels. Rename it.", unless_id(part),
                                 channel_separator);
            any = any || part != missing_state;
            if (c > 0) label += channel_separator;
            label += part;
        }
        return any ? label : std::string(missing_state);
    }

    State add(const std::string& label) {
        const auto place = static_cast<std::size_t>(std::ranges::find(labels_, label) - labels_.begin());
        if (place == labels_.size()) {
            if (closed_ && label != missing_state)
                throw InputError("the combined state \"{}\" is not in --states. Add it.", unless_id(label));
            if (place == max_states) {
                throw InputError(
                    "the channels combine into more than {} states, the limit. Merge rare states, or use fewer "
                    "channels.",
                    max_states);
            }
            labels_.push_back(label);
        }
        return static_cast<State>(place);
    }

    std::span<const SequenceRows> channels_;
    bool closed_;
    std::vector<std::string> labels_;
    std::map<std::vector<int>, State> known_;
    std::vector<int> last_parts_;
    State last_code_ = 0;
};

}  // namespace

void match_patients(const SequenceRows& first, SequenceRows& channel, const std::string& file_name) {
    if (channel.periods.size() != first.periods.size()) {
        throw InputError("{} has {} periods, and the first channel has {}. Give all the same periods.", file_name,
                         channel.periods.size(), first.periods.size());
    }
    std::unordered_map<std::string_view, std::size_t> row_of;
    for (std::size_t row = 0; row < channel.ids.size(); ++row) {
        if (!row_of.emplace(channel.ids[row], row).second)
            throw InputError("{}: patient row {} repeats an id, and channels are joined by id. Remove it, or set --id.",
                             file_name, row + 1);
    }
    SequenceList sequences;
    for (std::size_t row = 0; row < first.ids.size(); ++row) {
        const auto found = row_of.find(first.ids[row]);
        if (found == row_of.end() || row_of.size() != first.ids.size())
            throw InputError("{} has other patients than the first channel. Give each channel a row for every patient.",
                             file_name);
        if (!first.weights.empty() && channel.weights[found->second] != first.weights[row])
            throw InputError("{}: patient row {} has another weight than in the first channel. Make them equal.",
                             file_name, found->second + 1);
        sequences.push_back(channel.sequences[found->second]);
    }
    channel.sequences = std::move(sequences);
}

SequenceRows combine_channels(std::span<const SequenceRows> channels, std::vector<std::string> declared) {
    SequenceRows rows{channels[0].ids, {}, channels[0].periods, {}, channels[0].weights};
    Combiner combiner(channels, std::move(declared));
    std::vector<int> parts(channels.size());
    std::vector<State> row;
    for (std::size_t patient = 0; patient < rows.ids.size(); ++patient) {
        std::size_t length = 0;
        for (const SequenceRows& channel : channels) length = std::max(length, channel.sequences[patient].size());
        if (length == 0) {
            throw InputError(
                "patient number {} of the input has no state in any channel. Remove the patient, or give a state such "
                "as \"none\".",
                patient + 1);
        }
        row.resize(length);
        for (std::size_t t = 0; t < length; ++t) {
            for (std::size_t c = 0; c < channels.size(); ++c) {
                const Sequence own = channels[c].sequences[patient];
                parts[c] = t < own.size() ? own[t] : ended;
            }
            row[t] = combiner.code(parts);
        }
        rows.sequences.push_back(row);
    }
    rows.states = combiner.labels();
    return rows;
}

}  // namespace pathmine
