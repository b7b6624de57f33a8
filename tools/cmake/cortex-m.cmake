# The toolchain for Cortex-M. RIDGEID_CPU is a name that GCC's -mcpu takes.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS "-mcpu=${RIDGEID_CPU} -mthumb -mfloat-abi=soft" CACHE STRING "")
set(CMAKE_EXE_LINKER_FLAGS "" CACHE STRING "") # the host's LDFLAGS are not for this target
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES RIDGEID_CPU)
