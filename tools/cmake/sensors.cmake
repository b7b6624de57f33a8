# The profiles of shared/sensors.toml, for any build. RIDGEID_SENSORS lists their names.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)

cmake_path(SET profiles NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../shared/sensors.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profiles})
execute_process(
    COMMAND ${Python_EXECUTABLE} -c
        "import json, sys, tomllib; print(json.dumps(tomllib.load(sys.stdin.buffer)))"
    INPUT_FILE ${profiles} OUTPUT_VARIABLE RIDGEID_PROFILES COMMAND_ERROR_IS_FATAL ANY)

set(RIDGEID_SENSORS)
string(JSON count LENGTH "${RIDGEID_PROFILES}")
foreach(number RANGE 1 ${count})
    math(EXPR index "${number} - 1")
    string(JSON name MEMBER "${RIDGEID_PROFILES}" ${index})
    list(APPEND RIDGEID_SENSORS ${name})
endforeach()

# Sets `variable` to one field of a sensor's profile.
function(ridgeid_sensor_field variable sensor field)
    string(JSON value GET "${RIDGEID_PROFILES}" ${sensor} ${field})
    set(${variable} ${value} PARENT_SCOPE)
endfunction()

# Compiles a target, and what links to it, with the RID_SENSOR_* macros of a sensor.
function(ridgeid_use_sensor target sensor)
    foreach(field width height dpi bright_ridges)
        ridgeid_sensor_field(${field} ${sensor} ${field})
    endforeach()
    target_compile_definitions(${target} PUBLIC
        RID_SENSOR_NAME="${sensor}" RID_SENSOR_WIDTH=${width} RID_SENSOR_HEIGHT=${height}
        RID_SENSOR_DPI=${dpi} RID_SENSOR_BRIGHT_RIDGES=$<BOOL:${bright_ridges}>)
endfunction()
