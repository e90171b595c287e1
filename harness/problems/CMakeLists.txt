warpwise_library(problems USES warpwise_report warpwise_support)
target_include_directories(warpwise_problems PUBLIC "${PROJECT_SOURCE_DIR}/problems/include")
# Reading a problem's folder is quick anyway. This runs for every cell.
set_source_files_properties(compare.cpp PROPERTIES COMPILE_OPTIONS -O2)
