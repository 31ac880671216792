# find_package(pathmine) defines pathmine::pathmine. The library is static, so a program links its dependencies too.
include(CMakeFindDependencyMacro)

enable_language(C)  # FindHDF5 needs it.
set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "The C interface is enough")
find_dependency(MPI COMPONENTS CXX)
find_dependency(Boost CONFIG COMPONENTS mpi serialization)
find_dependency(hwy CONFIG)
find_dependency(HDF5 COMPONENTS C)
find_dependency(fmt CONFIG)
find_dependency(ZLIB)
find_dependency(Iconv)
find_dependency(tomlplusplus CONFIG)

include(${CMAKE_CURRENT_LIST_DIR}/pathmine-targets.cmake)
