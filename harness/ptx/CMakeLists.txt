warpwise_library(ptx
  SOURCES body_parser.cpp control_flow.cpp module.cpp parser.cpp source_lines.cpp tokens.cpp type.cpp
  USES fmt::fmt)
