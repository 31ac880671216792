find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ../src)
target_link_libraries(test_support PUBLIC pathmine GTest::gmock hwy::hwy HDF5::HDF5 nlohmann_json::nlohmann_json)

# One program for each folder of *_test.cpp files.
file(GLOB test_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*_test.cpp)
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(${folder}_test ${sources})
    target_link_libraries(${folder}_test PRIVATE test_support GTest::gtest_main)
    target_compile_options(${folder}_test PRIVATE -Og)
    gtest_discover_tests(${folder}_test NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300 LABELS ${folder})
endforeach()
add_dependencies(mpi_test parallel_test)

set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS
    "PATHMINE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";PATHMINE_BINARY_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")

# Every build compiles the fuzz targets, so that they keep up. Only the preset `fuzz` can link them.
foreach(name IN ITEMS table study checkpoint model)
    if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
        add_executable(fuzz_${name} fuzz/${name}.cpp)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(fuzz_${name} OBJECT fuzz/${name}.cpp)
    endif()
    target_include_directories(fuzz_${name} PRIVATE . ../src)
    target_link_libraries(fuzz_${name} PRIVATE pathmine)
endforeach()
