# The portable half of updates. The bootloader itself is linked in firmware/CMakeLists.txt.
add_library(ridgeid_boot STATIC install.c slots.c)
target_include_directories(ridgeid_boot PUBLIC . ../../shared)
target_link_libraries(ridgeid_boot PUBLIC ridgeid_flash PRIVATE ridgeid_core ridgeid_link)
ridgeid_bind(ridgeid_boot install.h)

# What the application needs of a board and a sensor, without either's code.
add_library(ridgeid_interfaces INTERFACE)
target_include_directories(ridgeid_interfaces INTERFACE ../boards ../sensors)
target_link_libraries(ridgeid_interfaces INTERFACE ridgeid_boot ridgeid_core)
