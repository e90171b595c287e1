warpwise_library(support
  SOURCES files.cpp interrupt.cpp json_field.cpp json_file.cpp process.cpp terminal.cpp text.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json)
