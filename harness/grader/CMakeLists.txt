warpwise_library(grader
  USES warpwise_course warpwise_report warpwise_support Threads::Threads ${CMAKE_DL_LIBS})
warpwise_compile_quickly(warpwise_grader)

# This is compiled in, so that a program needs no files beside it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS program/sitecustomize.py)
file(READ program/sitecustomize.py text)
file(CONFIGURE OUTPUT sitecustomize.inc CONTENT "R\"python(@text@)python\"\n" @ONLY)
target_include_directories(warpwise_grader PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

list(JOIN WARPWISE_VECTOR_FLAGS " " vector_flags)
target_compile_definitions(warpwise_grader PRIVATE
  WARPWISE_VECTOR_FLAGS="${vector_flags}"
  WARPWISE_NVCC="${WARPWISE_NVCC}"
  WARPWISE_HOST_COMPILER="${CMAKE_CXX_COMPILER}"
  WARPWISE_CUDA_VERSION=${WARPWISE_CUDA_VERSION}
  WARPWISE_TOOLS="${PROJECT_SOURCE_DIR}/.tools")
