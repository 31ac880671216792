# What `cmake --install` copies, in the components `runtime` and `development`. The tarball adds `bundled`.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The executable remembers where modules or Spack keep its libraries. Unlike RUNPATH, RPATH also serves the libraries'
# own dependencies, which the bundled ones need. A path that is rewritten at installation would be padded with empty
# entries until then, and those stand for the working directory.
set(bundle_folder lib/pathmine)
set_target_properties(pathmine_cli PROPERTIES
    INSTALL_RPATH "$ORIGIN/../${bundle_folder}" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
target_link_options(pathmine_cli PRIVATE LINKER:--disable-new-dtags)

install(TARGETS pathmine_cli RUNTIME_DEPENDENCY_SET libraries COMPONENT runtime)
install(DIRECTORY slurm DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT runtime)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT runtime)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT runtime OPTIONAL)

# Only what a cluster's nodes may lack. MPI must be the site's, and so should anything that gets security updates.
install(RUNTIME_DEPENDENCY_SET libraries
    PRE_INCLUDE_REGEXES "^lib(aec|boost_|fmt|hdf5|hwy|readstat|sz|tomlplusplus|xxhash)" PRE_EXCLUDE_REGEXES "."
    DESTINATION ${bundle_folder} COMPONENT bundled EXCLUDE_FROM_ALL)
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/licences.cmake COMPONENT bundled EXCLUDE_FROM_ALL)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pathmine)
install(TARGETS pathmine EXPORT pathmine-targets COMPONENT development INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/pathmine TYPE INCLUDE COMPONENT development)
install(EXPORT pathmine-targets NAMESPACE pathmine:: DESTINATION ${package_folder} COMPONENT development)
write_basic_package_version_file(pathmine-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/pathmine-config.cmake ${PROJECT_BINARY_DIR}/pathmine-config-version.cmake
    DESTINATION ${package_folder} COMPONENT development)
