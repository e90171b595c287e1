warpwise_library(sim USES warpwise_ptx warpwise_report warpwise_support Threads::Threads)
warpwise_optimise(warpwise_sim)
# Products of the tensor cores' factors are exact in FP32, so fusing them changes no sum.
set_source_files_properties(tensor_core.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
# This has functions named like float.cpp's.
set_source_files_properties(instructions/integer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
