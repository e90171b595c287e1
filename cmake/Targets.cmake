# How every folder declares its target.

set(WARPWISE_WARNINGS -Wall -Wextra -Wconversion)
if(WARPWISE_WERROR)
  list(APPEND WARPWISE_WARNINGS -Werror)
endif()

function(warpwise_configure target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  target_sources(${target} PRIVATE ${arg_SOURCES})
  target_link_libraries(${target} PUBLIC ${arg_USES})
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/harness")
  target_compile_options(${target} PRIVATE ${WARPWISE_WARNINGS})
endfunction()

# warpwise_library(NAME SOURCES ... USES ...) makes the static library warpwise_NAME.
function(warpwise_library name)
  add_library(warpwise_${name} STATIC)
  warpwise_configure(warpwise_${name} ${ARGN})
endfunction()

# warpwise_program(NAME SOURCES ... USES ...) makes build/NAME.
function(warpwise_program name)
  add_executable(${name})
  warpwise_configure(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  # A library from conda-forge may need a newer libstdc++ than the compiler's. It brings its own.
  target_link_options(${name} PRIVATE LINKER:--allow-shlib-undefined)
endfunction()
