warpwise_tests(findings SOURCES findings_test.cpp USES warpwise_report nlohmann_json::nlohmann_json)
