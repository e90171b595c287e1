warpwise_library(problems USES warpwise_report warpwise_support)
target_include_directories(warpwise_problems PUBLIC "${PROJECT_SOURCE_DIR}/problems/include")
# Reading a problem's folder is quick anyway. These run for every cell.
set_source_files_properties(compare.cpp needs.cpp reference.cpp PROPERTIES COMPILE_OPTIONS -O2)
