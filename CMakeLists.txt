cmake_minimum_required(VERSION 3.25)
project(perfglass VERSION 0.1.0 LANGUAGES C)

option(PERFGLASS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PERFGLASS_STATIC_LIBRARIES "Link every library but glibc statically, to start faster" ON)
option(PERFGLASS_TESTS "Build the unit tests" OFF)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

# Each layer names the layers and libraries that it may use: see docs/architecture.md.
perfglass_layer(base LIBRARIES glib icu)
perfglass_layer(formats LAYERS base)
perfglass_layer(model LAYERS base)
perfglass_layer(symbols LAYERS base formats LIBRARIES elfutils iberty)
perfglass_layer(import LAYERS base formats model LIBRARIES archive)
perfglass_layer(analysis LAYERS base model LIBRARIES pcre2)
perfglass_layer(query LAYERS base model analysis)
perfglass_layer(export LAYERS base model query)
perfglass_layer(record LAYERS base formats model symbols LIBRARIES jansson)
perfglass_layer(cli LAYERS base model import query export record)

add_executable(perfglass src/cli/main.c)
target_link_libraries(perfglass PRIVATE perfglass_cli)

include(GNUInstallDirs)
install(TARGETS perfglass)
install(DIRECTORY docs/ TYPE DOC)
install(FILES README.md LICENSE TYPE DOC)

if(PERFGLASS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
