warpwise_library(report
  SOURCES protocol.cpp result_json.cpp
  USES nlohmann_json::nlohmann_json)
