cmake_minimum_required(VERSION 3.24)
project(outside LANGUAGES CXX)

find_package(pathmine 0.1 REQUIRED)
add_executable(outside main.cpp)
# A program would normally link pathmine::pathmine alone. The whole archive shows that no dependency is left out.
target_link_libraries(outside PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,pathmine::pathmine>")
