# Writes system_calls.def, with a line CALL(name) for each system call in this system's headers.
execute_process(COMMAND ${CMAKE_C_COMPILER} -E -dM -include asm/unistd.h -x c /dev/null
                OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "#define __NR_[a-z0-9_]+" calls "${macros}")
list(TRANSFORM calls REPLACE "#define __NR_(.+)" "CALL(\\1)\n")
list(SORT calls)
list(JOIN calls "" calls)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/layers/record/system_calls.def CONTENT "${calls}")
