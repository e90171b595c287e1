warpwise_library(render USES warpwise_report warpwise_support)

target_compile_definitions(warpwise_render PUBLIC WARPWISE_HAS_PAGES=$<BOOL:${inja_FOUND}>)
if(inja_FOUND)
  target_link_libraries(warpwise_render PRIVATE pantor::inja)
endif()

# The templates are compiled in as {name, text} pairs, so that a program needs no files beside it.
file(GLOB templates CONFIGURE_DEPENDS pages/templates/*.html pages/templates/*.css pages/templates/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
foreach(template IN LISTS templates)
  cmake_path(GET template FILENAME name)
  file(READ "${template}" text)
  string(APPEND pairs "{\"${name}\", R\"template(${text})template\"},\n")
endforeach()
file(CONFIGURE OUTPUT template_files.inc CONTENT "@pairs@" @ONLY)
target_include_directories(warpwise_render PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
