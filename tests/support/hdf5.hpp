#pragma once

#include <hdf5.h>

#include <filesystem>
#include <stdexcept>
#include <vector>

namespace pathmine::test {

/// A numeric dataset of any type.
[[nodiscard]] inline std::vector<double> read_array(const std::filesystem::path& path, const char* name) {
    const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    if (dataset < 0) throw std::runtime_error("no such dataset");
    const hid_t space = H5Dget_space(dataset);
    std::vector<double> values(H5Sget_simple_extent_npoints(space));
    H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    H5Sclose(space);
    H5Dclose(dataset);
    H5Fclose(file);
    return values;
}

}  // namespace pathmine::test
