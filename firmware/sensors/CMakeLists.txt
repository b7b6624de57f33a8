# A library for each driver that a profile names.
foreach(sensor IN LISTS RIDGEID_SENSORS)
    ridgeid_sensor_field(driver ${sensor} driver)
    if(NOT TARGET ridgeid_${driver})
        add_library(ridgeid_${driver} OBJECT sensor.c ${driver}.c)
        target_link_libraries(ridgeid_${driver} PRIVATE ridgeid_interfaces)
    endif()
endforeach()
