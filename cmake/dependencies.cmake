# One interface target per library, named dependency_NAME. scripts/install-packages lists the
# Debian packages that provide them.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# LIBRARIES are linked in either mode; ARCHIVES are what their static archives need in turn.
function(perfglass_dependency name)
  cmake_parse_arguments(ARG "" "PACKAGE" "LIBRARIES;ARCHIVES" ${ARGN})
  add_library(dependency_${name} INTERFACE)
  if(ARG_PACKAGE)
    pkg_check_modules(${name} REQUIRED QUIET ${ARG_PACKAGE})
    target_include_directories(dependency_${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIRS})
  endif()
  set(libraries ${ARG_LIBRARIES})
  if(PERFGLASS_STATIC_LIBRARIES)
    list(APPEND libraries ${ARG_ARCHIVES})
    list(TRANSFORM libraries REPLACE "^(.+)$" "-l:lib\\1.a")
  endif()
  target_link_libraries(dependency_${name} INTERFACE ${libraries} Threads::Threads m)
endfunction()

perfglass_dependency(glib PACKAGE glib-2.0 LIBRARIES glib-2.0 ARCHIVES pcre2-8)
perfglass_dependency(icu PACKAGE icu-uc LIBRARIES icuuc)
perfglass_dependency(pcre2 PACKAGE libpcre2-8 LIBRARIES pcre2-8)
perfglass_dependency(jansson PACKAGE jansson LIBRARIES jansson)
perfglass_dependency(archive PACKAGE libarchive LIBRARIES archive ARCHIVES nettle zstd lzma bz2 z)
perfglass_dependency(elfutils PACKAGE libdw LIBRARIES dw elf z ARCHIVES zstd lzma bz2)
perfglass_dependency(iberty LIBRARIES iberty)
if(PERFGLASS_VIEWER)
  perfglass_dependency(event PACKAGE libevent LIBRARIES event_extra event_pthreads event_core)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/system_calls.cmake)
