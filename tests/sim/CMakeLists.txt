warpwise_tests(differential SOURCES differential_test.cpp)
warpwise_tests(launch SOURCES crew_test.cpp launch_test.cpp USES warpwise_sim)
