#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "pathmine/output/run_folder.hpp"

namespace pathmine::output {

/// results.h5. It holds no time stamps, so equal calls give equal bytes. Groups on a name's path are made as needed.
class Hdf5File {
public:
    explicit Hdf5File(const std::filesystem::path& path);
    ~Hdf5File();
    Hdf5File(const Hdf5File&) = delete;
    Hdf5File& operator=(const Hdf5File&) = delete;

    void create_array(const std::string& name, NumberType type, std::uint64_t length);
    void append(const std::string& name, std::span<const std::byte> numbers);
    /// Forces the file to disk, and returns the array's offset in it.
    std::uint64_t sync_array(const std::string& name);
    void write_texts(const std::string& name, std::span<const std::string> texts);
    void write_table(const std::string& group, const Table& table);
    /// @throws std::logic_error if an array is not full.
    void close();

private:
    class Writer;
    std::unique_ptr<Writer> writer_;
};

}  // namespace pathmine::output
