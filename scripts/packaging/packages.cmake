# What `cpack` makes: pathmine and pathmine-dev for Debian, and a tarball that runs wherever it is unpacked.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/components.cmake)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME pathmine-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The pathmine maintainers" CACHE STRING "The Maintainer field of the Debian packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME pathmine)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION science)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS openmpi-bin)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The executable, its manual and job scripts for Slurm.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME pathmine-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
string(JOIN ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
    libopenmpi-dev libboost-mpi-dev libboost-serialization-dev libhwy-dev libhdf5-dev libfmt-dev libtomlplusplus-dev
    zlib1g-dev libxxhash-dev libzstd-dev libreadstat-dev)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The C++ library, its headers and its CMake package.")

include(CPack)
