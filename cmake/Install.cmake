# What `cmake --install` lays out. The programs find each other and the course from their own place,
# so the whole tree can be moved.
#
#   bin/warpwise        a link to the program
#   lib/warpwise/       the programs, and the libraries that another machine may lack
#   share/warpwise/     the course, its manual, the example class, and the book if it has been built
#   share/warpwise/source/  what handouts and autograders are made from

set(programs warpwise warpwise-gpu-runner warpwise-sim-runner warpwise-cuda warpwise-prune)
if(WARPWISE_HAS_CLASSES)
  list(APPEND programs warpwise-class warpwise-confine)
endif()
cmake_path(GET WARPWISE_CUBLAS PARENT_PATH cuda_libraries)
# The programs are built with the search path that they are installed with. Otherwise CMake reserves
# room for it with empty entries, each of which means the current folder. With conda-forge's GCC it
# then cannot read the path back, and finds no libraries to install.
set_target_properties(${programs} PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET warpwise-gpu-runner APPEND PROPERTY INSTALL_RPATH "${cuda_libraries}")
# INSTALL_RPATH_USE_LINK_PATH leaves out the folders inside the checkout, such as .tools/.
foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
  if(IS_DIRECTORY "${prefix}/lib")
    set_property(TARGET ${programs} APPEND PROPERTY INSTALL_RPATH "${prefix}/lib")
  endif()
endforeach()

install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION lib/warpwise
  LIBRARY DESTINATION lib/warpwise)
# The toolkit is the user's own. Of the rest, fmt differs from one distribution to the next, and what
# set-up fetched goes away with the checkout.
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/warpwise PRE_EXCLUDE_REGEXES "^libcu[bd]"
  POST_INCLUDE_REGEXES "/libfmt" "/\\.tools/" POST_EXCLUDE_REGEXES ".")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/link")
file(CREATE_LINK ../lib/warpwise/warpwise "${PROJECT_BINARY_DIR}/link/warpwise" SYMBOLIC)
install(FILES "${PROJECT_BINARY_DIR}/link/warpwise" DESTINATION bin)

# A chapter's exercise.cu may be somebody's answer, and other files beside it are theirs too.
install(DIRECTORY chapters practice DESTINATION share/warpwise FILES_MATCHING
  REGEX "/chapter\\.json$|/(chapters|practice)/[^/]+/(\\.original|include)/")
install(DIRECTORY cards docs examples problems solutions DESTINATION share/warpwise)
install(FILES routes.json DESTINATION share/warpwise)
install(DIRECTORY scripts/new scripts/workspace DESTINATION share/warpwise/scripts)
install(DIRECTORY book/listings DESTINATION share/warpwise/book)
install(DIRECTORY build/book DESTINATION share/warpwise OPTIONAL)
# Students build a handout from source. The benchmark's programs are full of answers.
install(FILES CMakeLists.txt Makefile .gitignore DESTINATION share/warpwise/source)
install(DIRECTORY .devcontainer book cmake harness scripts DESTINATION share/warpwise/source
  USE_SOURCE_PERMISSIONS REGEX "/harness/bench$" EXCLUDE)
