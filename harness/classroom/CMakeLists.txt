warpwise_library(classroom
  USES warpwise_grader warpwise_render warpwise_iconv
    LibArchive::LibArchive OpenSSL::Crypto Threads::Threads)
set_target_properties(warpwise_classroom PROPERTIES UNITY_BUILD_BATCH_SIZE 26) # these use much JSON
