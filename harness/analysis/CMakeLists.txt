warpwise_library(analysis
  SOURCES access_cost.cpp analysis.cpp barriers.cpp counting.cpp low_bits.cpp machine_cost.cpp
    merging.cpp races.cpp sync_order.cpp unwritten_values.cpp
  USES warpwise_sim)
warpwise_optimise(warpwise_analysis)
