warpwise_library(render
  SOURCES figures_svg.cpp html_report.cpp listing_text.cpp page.cpp program_text.cpp result_text.cpp sweep_text.cpp
  USES warpwise_report warpwise_support)
