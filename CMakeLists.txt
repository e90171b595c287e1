cmake_minimum_required(VERSION 3.22)
project(Warpwise VERSION 0.1.0 LANGUAGES CXX)

option(WARPWISE_WERROR "Treat warnings in the harness as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The simulator is also a shared library. Nothing may replace its functions, so they can be inlined.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Reading the standard headers is most of the work of compiling or linting a small file. So a
# folder's files are compiled in batches, and must not use one name for two things.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 46) # a larger batch would take over a gigabyte
if(NOT CMAKE_BUILD_TYPE)
  # A learner waits for the first build, and most of the harness waits for nvcc or the GPU.
  add_compile_options(-O1)
endif()

find_package(CLI11 2 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)
find_package(GTest CONFIG QUIET)

# Only HTML pages need this, and all else is built without it. 3.5 is the first that can escape.
find_package(inja 3.5 CONFIG QUIET HINTS "${PROJECT_SOURCE_DIR}/.tools/inja")

# Only `warpwise class` needs these. A handout does not have it.
find_package(LibArchive QUIET)
find_package(OpenSSL QUIET COMPONENTS Crypto)
find_library(WARPWISE_SECCOMP seccomp)
find_path(WARPWISE_SECCOMP_INCLUDE seccomp.h)
if(LibArchive_FOUND AND OpenSSL_FOUND AND WARPWISE_SECCOMP AND WARPWISE_SECCOMP_INCLUDE
   AND EXISTS "${PROJECT_SOURCE_DIR}/harness/classroom")
  set(WARPWISE_HAS_CLASSES ON)
endif()

# iconv is a part of the C library. But conda-forge's libarchive brings GNU libiconv along, whose
# header hides the C library's, and then that library must be linked too. CMake's FindIconv looks no
# further once it has seen the C library's.
add_library(warpwise_iconv INTERFACE)
find_path(WARPWISE_ICONV_INCLUDE iconv.h)
find_library(WARPWISE_ICONV iconv PATHS "${WARPWISE_ICONV_INCLUDE}/../lib" NO_DEFAULT_PATH)
if(WARPWISE_ICONV)
  target_include_directories(warpwise_iconv SYSTEM INTERFACE "${WARPWISE_ICONV_INCLUDE}")
  target_link_libraries(warpwise_iconv INTERFACE "${WARPWISE_ICONV}")
endif()

include(cmake/Targets.cmake)
include(cmake/Cuda.cmake)

add_subdirectory(harness)
include(cmake/Install.cmake)

file(GLOB chapter_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/chapters"
  "${PROJECT_SOURCE_DIR}/chapters/*/chapter.json")
foreach(chapter_file IN LISTS chapter_files)
  if(chapter_file MATCHES "^0*([0-9]+)")
    list(APPEND WARPWISE_CHAPTERS ${CMAKE_MATCH_1})
  endif()
endforeach()
list(REMOVE_DUPLICATES WARPWISE_CHAPTERS)
foreach(number IN LISTS WARPWISE_CHAPTERS)
  add_custom_target(check-chapter${number} COMMAND warpwise check ${number}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
endforeach()

if(GTest_FOUND AND EXISTS "${PROJECT_SOURCE_DIR}/tests")
  enable_testing()
  add_subdirectory(tests)
endif()
