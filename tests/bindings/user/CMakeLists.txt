cmake_minimum_required(VERSION 3.19)
project(user C CXX)
set(CMAKE_CXX_STANDARD 11) # which fpindex::cpp must raise

foreach(version 0.99 1 0.0.1...<0.1)
  find_package(fpindex ${version} QUIET)
  if(fpindex_FOUND)
    message(FATAL_ERROR "${fpindex_VERSION} was taken for ${version}")
  endif()
endforeach()
find_package(fpindex 0.1 REQUIRED)
find_package(fpindex REQUIRED)

add_executable(user main.cpp)
target_link_libraries(user fpindex::cpp)
add_executable(consumer consumer.c)
target_link_libraries(consumer fpindex::fpindex)
