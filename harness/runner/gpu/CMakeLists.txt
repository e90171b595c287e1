warpwise_cuda_object(kernels_object kernels.cu)
warpwise_program(warpwise-gpu-runner
  SOURCES cublas.cpp device.cpp driver_hooks.cpp launch_hooks.cpp main.cpp workspace.cpp ${kernels_object}
  USES warpwise_runner warpwise_cuda_headers ${WARPWISE_CUDART})
# As a target of their own, the kernels do not wait for the runner's libraries to be built.
add_custom_target(warpwise_kernels DEPENDS ${kernels_object})
add_dependencies(warpwise-gpu-runner warpwise_kernels)
# Exercises must find the functions in the two files of hooks before the runtime's, and
# rivals must find warpwise_cublas().
set_target_properties(warpwise-gpu-runner PROPERTIES ENABLE_EXPORTS ON)
