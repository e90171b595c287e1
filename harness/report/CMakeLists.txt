warpwise_library(report
  SOURCES profile.cpp protocol.cpp reading.cpp refused_launch.cpp result_json.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json)
