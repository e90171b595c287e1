warpwise_library(problems
  SOURCES compare.cpp problem.cpp scale_columns.cpp sgemm.cpp
  USES warpwise_report fmt::fmt)
