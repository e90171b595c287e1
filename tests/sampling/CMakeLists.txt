warpwise_tests(sampling SOURCES bitmap_test.cpp dry_run_test.cpp sampled_launch_test.cpp USES warpwise_sampling)
