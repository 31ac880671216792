foreach(name IN ITEMS prefix outside_program debian_package tarball)
    add_test(NAME Install.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${name} ${PROJECT_BINARY_DIR})
    # Every installation writes its manifest into the build folder.
    set_tests_properties(Install.${name} PROPERTIES LABELS install TIMEOUT 300 SKIP_RETURN_CODE 77 RESOURCE_LOCK install
        ENVIRONMENT "PATHMINE=$<TARGET_FILE:pathmine_cli>;CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()
