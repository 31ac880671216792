cmake_minimum_required(VERSION 3.24)
project(pathmine VERSION 0.1.0 DESCRIPTION "Finds patterns in patients' pathways through health databases"
    LANGUAGES C CXX)  # FindHDF5 needs C.

option(PATHMINE_BUILD_TESTS "Build the tests and microbenchmarks" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()
# Contraction would make sums depend on the instruction set.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict)  # GCC 12 reports plain std::string concatenation.
endif()
# Kernels keep arrays of vectors, which SVE does not allow; SSSE3 alone is too rare to be worth its build time.
add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "The C interface is enough")
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost REQUIRED CONFIG COMPONENTS mpi serialization)
find_package(Eigen3 REQUIRED CONFIG)
find_package(hwy REQUIRED CONFIG)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED CONFIG)
find_package(fmt REQUIRED CONFIG)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_package(CLI11 REQUIRED CONFIG)
find_package(tomlplusplus REQUIRED CONFIG)
# These have no CMake package.
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_path(READSTAT_INCLUDE_DIR readstat.h REQUIRED)
include_directories(SYSTEM ${RANDOM123_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR} ${ZSTD_INCLUDE_DIR} ${READSTAT_INCLUDE_DIR})
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(READSTAT_LIBRARY readstat REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(pathmine STATIC ${library_sources})
add_library(pathmine::pathmine ALIAS pathmine)
target_compile_features(pathmine PUBLIC cxx_std_20)
target_include_directories(pathmine PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
target_compile_definitions(pathmine PRIVATE PATHMINE_VERSION="${PROJECT_VERSION}" EIGEN_DONT_PARALLELIZE)
# Programs that link the installed library need all but the BUILD_INTERFACE ones: see pathmine-config.cmake.
target_link_libraries(pathmine
    PUBLIC fmt::fmt
    PRIVATE Boost::mpi Boost::serialization MPI::MPI_CXX
            $<BUILD_INTERFACE:Eigen3::Eigen> hwy::hwy HDF5::HDF5 $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
            tomlplusplus::tomlplusplus ZLIB::ZLIB Iconv::Iconv
            ${XXHASH_LIBRARY} ${ZSTD_LIBRARY} ${READSTAT_LIBRARY})

file(GLOB driver_sources CONFIGURE_DEPENDS drivers/*.cpp)
add_executable(pathmine_cli ${driver_sources})
set_target_properties(pathmine_cli PROPERTIES OUTPUT_NAME pathmine)
target_link_libraries(pathmine_cli PRIVATE pathmine CLI11::CLI11)

if(PROJECT_IS_TOP_LEVEL)
    include(scripts/packaging/install.cmake)
    include(scripts/packaging/packages.cmake)
endif()

if(PATHMINE_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(tests/install)
    add_subdirectory(tests/slurm)
endif()
