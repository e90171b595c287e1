warpwise_library(problems
  SOURCES compare.cpp dot.cpp problem.cpp scale_columns.cpp sgemm.cpp transpose.cpp
  USES warpwise_report fmt::fmt)
