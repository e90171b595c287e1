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
# Without SOURCES it has every .cpp file under the folder.
function(warpwise_library name)
  add_library(warpwise_${name} STATIC)
  warpwise_configure(warpwise_${name} ${ARGN})
  if(NOT "SOURCES" IN_LIST ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
    target_sources(warpwise_${name} PRIVATE ${sources})
  endif()
endfunction()

# warpwise_program(NAME SOURCES ... USES ...) makes build/NAME.
function(warpwise_program name)
  add_executable(${name})
  warpwise_configure(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  # A library from conda-forge may need a newer libstdc++ than the compiler's. It brings its own.
  target_link_options(${name} PRIVATE LINKER:--allow-shlib-undefined)
endfunction()

# The simulator's loops over 32 lanes need vector instructions, and a multiply-add in hardware.
# Every arm64 has them. Turn this off to build on one x86-64 machine for older ones.
option(WARPWISE_AVX2 "Use AVX2 and FMA in the simulator, if this machine has them" ON)
if(WARPWISE_AVX2 AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND EXISTS /proc/cpuinfo)
  file(STRINGS /proc/cpuinfo has_avx2 REGEX "^flags.* fma .* avx2 .* bmi2 " LIMIT_COUNT 1)
endif()
if(has_avx2)
  # The default tuning copies a warp's values with `rep movs`, which takes longer to start than to run.
  set(WARPWISE_VECTOR_FLAGS -mavx2 -mfma -mbmi -mbmi2 -mpopcnt -mtune=znver2)
endif()

# For the code that runs for every simulated instruction. The compiler must not fuse a multiply and
# an add that the simulated program keeps apart.
function(warpwise_optimise target)
  target_compile_options(${target} PRIVATE
    -O2 -ftree-vectorize -ffp-contract=off -fno-math-errno ${WARPWISE_VECTOR_FLAGS})
endfunction()

# For code that mostly waits for other programs. It compiles in a quarter less time, and costs a
# check about 5 ms.
function(warpwise_compile_quickly target)
  if(NOT CMAKE_BUILD_TYPE)
    target_compile_options(${target} PRIVATE -Og)
  endif()
endfunction()
