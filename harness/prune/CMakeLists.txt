warpwise_program(warpwise-prune SOURCES declarations.cpp main.cpp prune.cpp)
target_compile_options(warpwise-prune PRIVATE -O2)
