# These are object libraries, since nothing of ours calls their functions and a linker would drop them.
function(warpwise_shim name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(warpwise_${name}_shim OBJECT)
  warpwise_configure(warpwise_${name}_shim SOURCES ${sources} USES warpwise_device ${ARGN})
endfunction()

warpwise_shim(runtime)
# Programs still call the deprecated functions, so we define them.
target_compile_definitions(warpwise_runtime_shim PRIVATE CUDA_ENABLE_DEPRECATED)
# This must not see the toolkit's declarations.
set_source_files_properties(runtime/api_hints.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
warpwise_shim(cublas)
warpwise_optimise(warpwise_cublas_shim)
warpwise_shim(curand)
warpwise_shim(program ${CMAKE_DL_LIBS})
warpwise_shim(driver ${CMAKE_DL_LIBS})
include(driver/Names.cmake)

# `warpwise why` loads this into a program, ahead of NVIDIA's libraries. It goes by the driver's
# name, so that nothing in the program can get to a real card.
add_library(warpwise-cuda SHARED)
target_link_libraries(warpwise-cuda PRIVATE
  warpwise_cublas_shim warpwise_curand_shim
  warpwise_driver_shim warpwise_program_shim warpwise_runtime_shim)
set_target_properties(warpwise-cuda PROPERTIES NO_SONAME ON
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(warpwise-cuda PRIVATE LINKER:-soname,libcuda.so.1 LINKER:--no-undefined
  LINKER:-Bsymbolic-functions "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
