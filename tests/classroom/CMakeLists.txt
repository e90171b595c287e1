warpwise_tests(classroom SOURCES copies/copies_test.cpp intake/intake_test.cpp intake/roster_test.cpp
    publish/pages_test.cpp scores/policy_test.cpp scores/scores_test.cpp
  USES warpwise_classroom warpwise_bench)
warpwise_tests(class-commands SOURCES commands_test.cpp batch/sandbox_test.cpp contest/contest_test.cpp
    term_test.cpp
  USES warpwise_classroom PROPERTIES TIMEOUT 600 COST 60)  # the longest tests start first
add_dependencies(test-class-commands warpwise-class)
