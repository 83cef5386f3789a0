set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 PERFGLASS_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Werror $<$<C_COMPILER_ID:GNU>:-Wshadow=local>
  -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
  -Wno-missing-field-initializers -ffunction-sections -fdata-sections
  -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_link_options(-Wl,--gc-sections)

if(PERFGLASS_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
