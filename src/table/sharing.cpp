#include "pathmine/table/sharing.hpp"

#include <algorithm>
#include <utility>

namespace pathmine {

void share(Table& table, Sharing sharing) {
    table.sharing = std::make_shared<const Sharing>(std::move(sharing));
}

void share_cohort_figures(Table& table, std::size_t patients) {
    Sharing sharing{.patients = "cohort_size", .statistics = {{}}, .extra = {patient_column("cohort_size", patients)}};
    for (const Column& column : table.columns) {
        if (column.role != Role::other) continue;
        const bool real = std::holds_alternative<Reals>(column.values);
        (real ? sharing.statistics.front().columns : sharing.plain).push_back(column.name);
    }
    share(table, std::move(sharing));
}

Column patient_column(std::string name, Integers patients) {
    return {std::move(name), Role::count, std::move(patients)};
}

Column patient_column(std::string name, std::size_t patients) {
    return patient_column(std::move(name), Integers{static_cast<std::int64_t>(patients)});
}

std::int64_t least_present(const Integers& patients) {
    std::int64_t least = 0;
    for (const std::int64_t count : patients) {
        if (count > 0 && (least == 0 || count < least)) least = count;
    }
    return least;
}

std::int64_t patients_behind_mean(const Reals& values) {
    // Boyer and Moore's vote finds the value of a majority, if there is one.
    double candidate = 0;
    std::size_t lead = 0;
    for (const double value : values) {
        if (lead == 0) candidate = value;
        lead = value == candidate ? lead + 1 : lead - 1;
    }
    const std::int64_t alike = std::ranges::count(values, candidate);
    const std::int64_t others = std::ssize(values) - alike;
    // An even split has no majority, but its mean counts both halves.
    return others > 0 && alike >= others ? others : std::ssize(values);
}

void share_methods(Results& results) {
    results.shareable_methods = results.methods;
}

void add_shared_method(Results& results, std::string sentence) {
    results.methods.push_back(sentence);
    results.shareable_methods.push_back(std::move(sentence));
}

}  // namespace pathmine
