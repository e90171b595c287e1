# These are a library, so that they compile without waiting for the programs that `warpwise` starts.
warpwise_library(cli
  SOURCES asm_command.cpp calibrate_command.cpp check_command.cpp class_command.cpp doctor_command.cpp hint_command.cpp
    init_command.cpp list_command.cpp main.cpp new_command.cpp reset_command.cpp subject.cpp sustain_command.cpp
    sweep_command.cpp trace_command.cpp watch_command.cpp why_command.cpp
  USES warpwise_grader warpwise_render CLI11::CLI11)
warpwise_compile_quickly(warpwise_cli)
target_compile_definitions(warpwise_cli PRIVATE WARPWISE_VERSION="${PROJECT_VERSION}")
warpwise_program(warpwise SOURCES $<TARGET_OBJECTS:warpwise_cli> USES warpwise_cli)
add_dependencies(warpwise warpwise-gpu-runner warpwise-sim-runner warpwise-prune)

add_custom_target(commands DEPENDS warpwise warpwise-cuda)
if(WARPWISE_HAS_CLASSES)
  warpwise_program(warpwise-class SOURCES class_main.cpp subject.cpp USES warpwise_classroom CLI11::CLI11)
  add_dependencies(warpwise-class warpwise warpwise-confine)
  add_dependencies(commands warpwise-class)
endif()
