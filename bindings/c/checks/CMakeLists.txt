# Hosts of the installed libraries. scripts/check-c-api builds and runs them.
cmake_minimum_required(VERSION 3.21)
project(checks C CXX)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Werror)

find_package(lunargoo REQUIRED)
find_package(Threads REQUIRED)

add_executable(calls calls.cpp)
target_link_libraries(calls PRIVATE lunargoo::shared Threads::Threads)

# LLVM_LIBRARIES has the static archives of LLVM, whose every name is also in ours.
add_library(neighbours OBJECT neighbours.cpp)
target_include_directories(neighbours SYSTEM PRIVATE "${LLVM_HEADERS}"
  $<TARGET_PROPERTY:lunargoo::shared,INTERFACE_INCLUDE_DIRECTORIES>)
separate_arguments(theirs UNIX_COMMAND
  "${LLVM_LIBRARIES} -lglslang -lMachineIndependent -lGenericCodeGen -lOSDependent -lOGLCompiler")
foreach(kind shared static)
  add_executable(neighbours_${kind} $<TARGET_OBJECTS:neighbours>)
  target_link_libraries(neighbours_${kind} PRIVATE ${theirs} glslang-default-resource-limits lunargoo::${kind})
  # So that a shared library would find the host's names before its own.
  set_target_properties(neighbours_${kind} PROPERTIES ENABLE_EXPORTS ON)
endforeach()
