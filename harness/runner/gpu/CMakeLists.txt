warpwise_cuda_object(kernels_object kernels.cu)
warpwise_program(warpwise-gpu-runner
  SOURCES cublas.cpp device.cpp driver_hooks.cpp launch_hooks.cpp main.cpp workspace.cpp ${kernels_object}
  USES warpwise_runner warpwise_cuda_headers ${WARPWISE_CUDART})
# Exercises must find the functions in the two files of hooks before the runtime's, and
# rivals must find warpwise_cublas().
set_target_properties(warpwise-gpu-runner PROPERTIES ENABLE_EXPORTS ON)
