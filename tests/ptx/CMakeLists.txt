warpwise_tests(ptx SOURCES control_flow_test.cpp parser_test.cpp USES warpwise_ptx)
