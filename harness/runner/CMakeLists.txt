warpwise_library(runner
  SOURCES crash_site.cpp exercise_library.cpp filled_arrays.cpp host_arrays.cpp launch_log.cpp serve.cpp
  USES warpwise_problems warpwise_report ${CMAKE_DL_LIBS})
# This draws every element of every input. Only the simulator's runner links it.
set_source_files_properties(filled_arrays.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "-O3;-ffp-contract=off;-fno-math-errno;${WARPWISE_VECTOR_FLAGS}")

add_subdirectory(gpu)
add_subdirectory(simulated)
