#pragma once

#include <span>
#include <string>

#include "analysis/sequence_charts.hpp"
#include "pathmine/table/table.hpp"

// Tables for index plots, with the columns group, stripe, period, state, size and label.
namespace pathmine {

class Stripes {
public:
    explicit Stripes(const Sequences& sequences) : sequences_(sequences) {}

    void add(const std::string& group, Sequence sequence, double size, const std::string& label = {});
    [[nodiscard]] Table table(std::string name, Role states = Role::patient) &&;

private:
    const Sequences& sequences_;
    std::int64_t count_ = 0;
    Texts groups_, periods_, states_, labels_;
    Integers stripes_;
    Reals sizes_;
};

/// Everyone. Past the rows that a picture can show, neighbours are pooled into stripes of their commonest states.
[[nodiscard]] Table pooled_stripes(const Sequences& sequences, std::span<const SequenceGroup> groups, std::string name);

/// A few patients of each group, evenly spaced through its order and labelled by id.
[[nodiscard]] Table patient_stripes(const Sequences& sequences, std::span<const SequenceGroup> groups,
                                    std::string name);

/// Each group's most frequent sequences, labelled by their share. The table `frequent` lists the same ones.
[[nodiscard]] Table frequent_stripes(const Sequences& sequences, std::span<const SequenceGroup> groups,
                                     std::string name, const std::string& frequent);

inline constexpr std::size_t frequent_count = 10;

[[nodiscard]] double group_weight(const Sequences& sequences, std::span<const std::uint32_t> members);

/// The least id among the patients with each distinct sequence.
[[nodiscard]] std::vector<const std::string*> least_ids(const Sequences& sequences);

}  // namespace pathmine
