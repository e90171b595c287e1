warpwise_library(sim
  SOURCES addressing.cpp bad_access.cpp block.cpp block_plan.cpp cluster.cpp parallel_guard.cpp
    deadlock.cpp decoder.cpp deferred_atomics.cpp element_names.cpp
    footprint.cpp formats.cpp grid_barrier.cpp heap.cpp hoisting.cpp
    image.cpp launch.cpp mapping.cpp mbarrier.cpp memory.cpp
    polls.cpp program_builder.cpp ranges.cpp register_places.cpp
    special_registers.cpp tensor_core.cpp warp.cpp warp_calls.cpp
    texture.cpp warp_divergence.cpp
    instructions/async_copy.cpp instructions/atomics.cpp instructions/bits.cpp instructions/builtins.cpp
    instructions/bulk_copy.cpp instructions/clusters.cpp instructions/compare.cpp
    instructions/control.cpp instructions/convert.cpp instructions/float.cpp
    instructions/integer.cpp instructions/matrix.cpp instructions/mbarriers.cpp
    instructions/memory.cpp instructions/table.cpp instructions/warp_level.cpp
    instructions/wgmma.cpp instructions/wmma.cpp numba_names.cpp
    instructions/clocks.cpp instructions/textures.cpp
  USES warpwise_ptx warpwise_report warpwise_support Threads::Threads)
warpwise_optimise(warpwise_sim)
# Products of the tensor cores' factors are exact in FP32, so fusing them changes no sum.
set_source_files_properties(tensor_core.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
# This has functions named like float.cpp's.
set_source_files_properties(instructions/integer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
