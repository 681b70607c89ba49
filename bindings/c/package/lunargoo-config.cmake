# find_package(lunargoo) gives the libraries lunargoo::shared and lunargoo::static, and the command lunargoo::program.
if(TARGET lunargoo::shared)
  return()
endif()

get_filename_component(_lunargoo_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_lunargoo_prefix "${_lunargoo_prefix}/../../.." ABSOLUTE)

add_library(lunargoo::shared SHARED IMPORTED)
set_target_properties(lunargoo::shared PROPERTIES
  IMPORTED_LOCATION "${_lunargoo_prefix}/lib/liblunargoo.so.@VERSION@"
  IMPORTED_SONAME "@SONAME@"
  INTERFACE_INCLUDE_DIRECTORIES "${_lunargoo_prefix}/include")

separate_arguments(_lunargoo_flags UNIX_COMMAND "@LINK_FLAGS@")
add_library(lunargoo::static STATIC IMPORTED)
set_target_properties(lunargoo::static PROPERTIES
  IMPORTED_LOCATION "${_lunargoo_prefix}/lib/liblunargoo.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_lunargoo_prefix}/include"
  INTERFACE_LINK_LIBRARIES "${_lunargoo_flags}")

if(EXISTS "${_lunargoo_prefix}/bin/lunargoo")
  add_executable(lunargoo::program IMPORTED)
  set_target_properties(lunargoo::program PROPERTIES IMPORTED_LOCATION "${_lunargoo_prefix}/bin/lunargoo")
endif()

unset(_lunargoo_flags)
unset(_lunargoo_prefix)
