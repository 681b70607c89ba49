# cmake -G Ninja -S examples/cmake -B build && ninja -C build
cmake_minimum_required(VERSION 3.21)
project(shaders NONE)

find_program(LUNARGOO lunargoo REQUIRED)

# add_shaders(TARGET FILES file... [OPTIONS option...]) translates each file into the build folder.
function(add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "FILES;OPTIONS")
  set(outputs)
  foreach(file IN LISTS ARG_FILES)
    set(input "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${file}")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${LUNARGOO}" "${input}" ${ARG_OPTIONS} -o "${output}" --depfile "${output}.d"
      DEPENDS "${input}" "${LUNARGOO}"
      DEPFILE "${output}.d"
      COMMENT "Translating ${file}"
      VERBATIM)
    list(APPEND outputs "${output}")
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${outputs})
endfunction()

add_shaders(phone_shaders
  FILES shaders/sky.frag shaders/water.frag shaders/menu.frag
  OPTIONS --target 300es -I "${CMAKE_CURRENT_SOURCE_DIR}/shaders/common")
