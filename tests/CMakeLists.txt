# Each unit/LAYER/NAME_test.c is one cmocka program, named LAYER_NAME_test. It links that layer and
# the other C files in its own folder, which hold the builders that the folder's tests share. The
# builders that several layers' tests share are in builders/; they read traces back through import.

pkg_check_modules(cmocka REQUIRED QUIET IMPORTED_TARGET cmocka)

file(GLOB shared_builders CONFIGURE_DEPENDS builders/*.c)
add_library(test_builders STATIC ${shared_builders})
target_include_directories(test_builders PUBLIC . unit ${PROJECT_SOURCE_DIR}
  PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_builders PUBLIC perfglass_import perfglass_analysis PkgConfig::cmocka)

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*_test.c)
if(NOT PERFGLASS_VIEWER)
  list(FILTER tests EXCLUDE REGEX "^server/")
endif()
foreach(test ${tests})
  string(REGEX MATCH "^[^/]+" layer ${test})
  string(REGEX REPLACE "\\.c$" "" name ${test})
  string(REPLACE "/" "_" name ${name})
  cmake_path(GET test PARENT_PATH folder)
  file(GLOB builders CONFIGURE_DEPENDS unit/${folder}/*.c)
  list(FILTER builders EXCLUDE REGEX "_test\\.c$")

  add_executable(${name} unit/${test} ${builders})
  target_link_libraries(${name} PRIVATE perfglass_${layer} test_builders)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120 FAIL_REGULAR_EXPRESSION "\\[ +SKIPPED +\\]")
endforeach()
