# cmake -S examples/c-api -B build -D CMAKE_PREFIX_PATH=FOLDER_OF_LUNARGOO && cmake --build build
# build/translate examples/c-api/shaders/water.frag
cmake_minimum_required(VERSION 3.21)
project(translate CXX)

find_package(lunargoo 0.1 REQUIRED)

add_executable(translate translate.cpp)
target_link_libraries(translate PRIVATE lunargoo::shared)
