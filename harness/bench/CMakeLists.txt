warpwise_library(bench
  SOURCES across_shapes.cpp charts.cpp corpus.cpp expectations.cpp layout_pictures.cpp made_up_answers.cpp
    markdown.cpp measure_class.cpp measure_gpu.cpp
    measure_host.cpp measure_launches.cpp measure_simulator.cpp model_error.cpp run_commands.cpp screenshot.cpp slow_answers.cpp
    targets.cpp whole_programs.cpp
  USES warpwise_grader)
warpwise_program(warpwise-bench SOURCES main.cpp USES warpwise_bench)
add_dependencies(warpwise-bench commands)
