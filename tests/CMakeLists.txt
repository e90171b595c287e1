include(GoogleTest)

# warpwise_tests(NAME SOURCES ... USES ... [PROPERTIES ...]) makes one test program.
function(warpwise_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PROPERTIES")
  warpwise_program(test-${name} SOURCES ${arg_SOURCES}
    USES ${arg_USES} warpwise_support GTest::gmock GTest::gtest_main)
  target_include_directories(test-${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_definitions(test-${name} PRIVATE
    WARPWISE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" WARPWISE_BUILD_FOLDER="${PROJECT_BINARY_DIR}"
    WARPWISE_CMAKE="${CMAKE_COMMAND}")
  target_compile_options(test-${name} PRIVATE -O0)
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_dependencies(test-${name} warpwise warpwise-cuda)
  gtest_discover_tests(test-${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 300 ${arg_PROPERTIES})
endfunction()

warpwise_tests(architecture SOURCES architecture_test.cpp)
warpwise_tests(support SOURCES support/capacity_test.cpp support/files_test.cpp
  support/process_test.cpp support/text_test.cpp)
warpwise_tests(prune SOURCES prune/prune_test.cpp
  ${PROJECT_SOURCE_DIR}/harness/prune/declarations.cpp ${PROJECT_SOURCE_DIR}/harness/prune/prune.cpp)
warpwise_tests(report SOURCES report/json_test.cpp USES warpwise_report)
warpwise_tests(course SOURCES course/course_test.cpp course/practice_test.cpp course/progress_test.cpp
  USES warpwise_course)
warpwise_tests(problems SOURCES problems/compare_test.cpp problems/problem_test.cpp
  problems/values_test.cpp USES warpwise_grader)
warpwise_tests(runner SOURCES runner/filled_arrays_test.cpp runner/peaks_test.cpp
  USES warpwise_runner warpwise_grader)
warpwise_tests(grader SOURCES grader/compile/compile_test.cpp grader/doctor_test.cpp grader/judge/slips_test.cpp
    grader/compile/machine_fault_test.cpp grader/judge/own_problem_test.cpp
    grader/judge/simulated_test.cpp grader/judge/speed_test.cpp
  USES warpwise_bench)
warpwise_tests(dataflow SOURCES dataflow/story_test.cpp dataflow/trace_test.cpp
  USES warpwise_grader warpwise_render)
warpwise_tests(render SOURCES render/pages/html_report_test.cpp render/terminal/terminal_report_test.cpp
  USES warpwise_render)
warpwise_tests(cli SOURCES cli/cli_test.cpp cli/watch_test.cpp USES warpwise_render)
warpwise_tests(device SOURCES device/device_test.cpp
  ${PROJECT_SOURCE_DIR}/harness/device/allowance.cpp ${PROJECT_SOURCE_DIR}/harness/device/schedule.cpp
  USES warpwise_sim warpwise_grader)
warpwise_tests(why SOURCES programs/why_test.cpp USES warpwise_render)
target_compile_definitions(test-why PRIVATE
  WARPWISE_NVCC="${WARPWISE_NVCC}" WARPWISE_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
warpwise_tests(features SOURCES programs/features_test.cpp USES warpwise_report)
warpwise_tests(bench SOURCES bench/mutants_test.cpp bench/pages_test.cpp
  USES warpwise_bench warpwise_mutation)
warpwise_tests(libraries SOURCES programs/libraries_test.cpp USES warpwise_report)
warpwise_tests(book SOURCES book/book_test.cpp book/explorers_test.cpp book/pytorch_test.cpp
  book/reader_test.cpp
  USES warpwise_grader)

warpwise_program(driver-user SOURCES programs/driver/user.cpp USES warpwise-cuda ${CMAKE_DL_LIBS})
target_include_directories(driver-user SYSTEM PRIVATE "${WARPWISE_CUDA_INCLUDE}")
target_compile_options(driver-user PRIVATE -O0 -g)
set_target_properties(driver-user PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
warpwise_tests(driver SOURCES programs/driver_test.cpp USES warpwise_sim)
target_compile_definitions(test-driver PRIVATE
  WARPWISE_NVCC="${WARPWISE_NVCC}" WARPWISE_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
add_dependencies(test-driver driver-user)

warpwise_program(mock-card SOURCES grader/run/mock_card.cpp USES warpwise_report)
add_library(mock-driver MODULE grader/run/mock_driver.cpp)
set_target_properties(mock-driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY mock-driver)
warpwise_tests(mock-card SOURCES grader/run/mock_card_test.cpp USES warpwise_grader Threads::Threads)
add_dependencies(test-mock-card mock-card mock-driver)

warpwise_cuda_object(hog_object grader/run/hog.cu)
warpwise_program(hog SOURCES ${hog_object} USES ${WARPWISE_CUDART})
set_target_properties(hog PROPERTIES LINKER_LANGUAGE CXX)
warpwise_tests(gpu SOURCES grader/judge/gpu_test.cpp USES warpwise_grader PROPERTIES LABELS gpu)
warpwise_tests(busy-gpu SOURCES grader/run/busy_gpu_test.cpp USES warpwise_grader
  PROPERTIES LABELS gpu RUN_SERIAL ON)
add_dependencies(test-busy-gpu hog)

add_test(NAME Setup COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/scripts/setup_test.sh")
add_test(NAME Package COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/scripts/package_test.sh" "${PROJECT_BINARY_DIR}")
add_subdirectory(sim)
add_subdirectory(analysis)
add_subdirectory(sampling)
add_subdirectory(timing)
add_subdirectory(ptx)
add_subdirectory(findings)
if(WARPWISE_HAS_CLASSES)
  add_subdirectory(classroom)
endif()
