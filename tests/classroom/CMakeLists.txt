warpwise_tests(classroom SOURCES intake_test.cpp roster_test.cpp scores_test.cpp
  USES warpwise_classroom)
warpwise_tests(class-commands SOURCES commands_test.cpp isolation_test.cpp
  USES warpwise_classroom PROPERTIES TIMEOUT 600)
add_dependencies(test-class-commands warpwise-class)
