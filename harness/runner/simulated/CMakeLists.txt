warpwise_program(warpwise-sim-runner SOURCES client.cpp device_arrays.cpp host_call.cpp main.cpp
  USES warpwise_runner warpwise_runtime_shim)
warpwise_optimise(warpwise-sim-runner)
# Only the CUDA functions are offered to what it loads. Anything more could clash with an exercise's
# own names.
target_link_options(warpwise-sim-runner PRIVATE
  "LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports.txt")
