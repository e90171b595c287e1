warpwise_library(grader
  SOURCES allowed_symbols.cpp assembly.cpp check.cpp compile.cpp diagnostics.cpp explain_call.cpp
    explain_mismatch.cpp inspect.cpp ladder.cpp runner_process.cpp source.cpp speed.cpp
    statistics.cpp sweep.cpp symbols.cpp trial.cpp
  USES warpwise_course warpwise_report warpwise_support)
target_compile_definitions(warpwise_grader PRIVATE
  WARPWISE_NVCC="${WARPWISE_NVCC}"
  WARPWISE_HOST_COMPILER="${CMAKE_CXX_COMPILER}"
  WARPWISE_TOOLS="${PROJECT_SOURCE_DIR}/.tools")
