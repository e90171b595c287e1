warpwise_tests(analysis SOURCES access_cost_test.cpp merging_test.cpp USES warpwise_analysis)
warpwise_tests(probes SOURCES probes_test.cpp USES nlohmann_json::nlohmann_json)
