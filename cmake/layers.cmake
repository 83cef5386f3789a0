# Builds src/NAME as the library perfglass_NAME. Its include path holds links to its own folder
# and to those of LAYERS, and nothing else, so an include that breaks the layering fails to compile.
# WITHOUT names source files to leave out.
function(perfglass_layer name)
  cmake_parse_arguments(ARG "" "" "LAYERS;LIBRARIES;WITHOUT" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.c)
  foreach(file main.c ${ARG_WITHOUT})
    list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/src/${name}/${file})
  endforeach()
  add_library(perfglass_${name} STATIC ${sources})
  set_target_properties(perfglass_${name} PROPERTIES LINKER_LANGUAGE C)

  set(visible ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${visible})
  foreach(layer ${name} ${ARG_LAYERS})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${layer} ${visible}/${layer} SYMBOLIC)
  endforeach()
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/schemas ${visible}/schemas SYMBOLIC)
  target_include_directories(perfglass_${name} PRIVATE ${visible} INTERFACE
    $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${PROJECT_SOURCE_DIR}/src>)

  list(TRANSFORM ARG_LAYERS PREPEND perfglass_)
  list(TRANSFORM ARG_LIBRARIES PREPEND dependency_)
  target_link_libraries(perfglass_${name} PUBLIC ${ARG_LAYERS} ${ARG_LIBRARIES})
endfunction()
