warpwise_library(render
  SOURCES listing_text.cpp page.cpp program_text.cpp result_text.cpp sweep_text.cpp
  USES warpwise_report warpwise_support)
