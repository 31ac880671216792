#pragma once

#include <array>
#include <mutex>

#include "table/rows.hpp"

namespace pathmine {

/// What a single cell can leave in doubt.
enum class Doubt : std::uint8_t { decimal_mark, date_order };

/// `usual` is a decimal point, or the day first; `other` a decimal comma, or the month first.
enum class Habit : std::uint8_t { unknown, usual, other };

/// The habit that a cell proves, given which of its two readings are valid.
template <class Value>
[[nodiscard]] Habit habit_shown(const std::optional<Value>& usual, const std::optional<Value>& other) {
    if (usual.has_value() == other.has_value()) return Habit::unknown;
    return usual ? Habit::usual : Habit::other;
}

/// What the readers of one file's parts share.
class TableFile {
public:
    TableFile(std::filesystem::path file_path, ReadOptions read_options)
        : path(std::move(file_path)), options(std::move(read_options)) {}

    /// The habit shown by the first cell of the whole column that shows one. Readers refuse cells that contradict it,
    /// so neither the order of the rows nor the cuts between parts can change a value. Unknown for a pipe.
    [[nodiscard]] Habit habit(std::size_t column, Doubt doubt);

    const std::filesystem::path path;
    const ReadOptions options;
    std::shared_ptr<const TableHead> head;  ///< Set if the file is cut into parts.

private:
    /// Reads ahead, no further than the questions so far have needed.
    struct Scout {
        std::optional<TableRows> rows;
        std::vector<Habit> habits;
        std::exception_ptr failure;
    };

    std::mutex mutex_;
    std::array<Scout, 2> scouts_;  ///< By doubt.
};

}  // namespace pathmine
