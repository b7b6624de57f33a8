# How a Cortex-M board becomes a bootloader, and a factory image and an update file for each sensor.

set(layout ${PROJECT_SOURCE_DIR}/boot/layout.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${layout})
file(STRINGS ${layout} definitions REGEX "LAYOUT_.* = ")
foreach(definition IN LISTS definitions)
    string(REGEX MATCH "(LAYOUT_[A-Z_]+) = (0x[0-9a-f]+)" _ "${definition}")
    set(${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
endforeach()

# Links a program to run at `offset` in the flash. For use within ridgeid_add_board.
function(link_program program offset room slot)
    set(script ${PROJECT_SOURCE_DIR}/boards/cortex-m/link.ld)
    set(symbols link_flash=${arg_FLASH} link_ram_bytes=${arg_RAM} link_marks=${LAYOUT_MARKS}
        link_offset=${offset} link_room=${room} link_slot=${slot})
    list(TRANSFORM symbols PREPEND LINKER:--defsym=)
    add_executable(${program})
    target_link_libraries(${program} PRIVATE ${board} ${ARGN})
    # The script goes to the linker last, after the symbols that it uses.
    target_link_options(${program} PRIVATE -nostartfiles ${symbols}
        LINKER:--gc-sections,--no-warn-rwx-segments,--script=${script})
    set_target_properties(${program} PROPERTIES SUFFIX .elf LINK_DEPENDS ${script})
endfunction()

# ridgeid_add_board(<name> FLASH <address> RAM <size> FACTORY <bin|uf2> SOURCES <file>...
#                   [BOOTLOADER_SOURCES <file>...])
function(ridgeid_add_board board)
    cmake_parse_arguments(arg "" "FLASH;RAM;FACTORY" "SOURCES;BOOTLOADER_SOURCES" ${ARGN})
    set(firmware ${PROJECT_SOURCE_DIR})
    math(EXPR version "${PROJECT_VERSION_MAJOR} << 16 | ${PROJECT_VERSION_MINOR} << 8 \
        | ${PROJECT_VERSION_PATCH}")

    add_library(${board} OBJECT ${arg_SOURCES} ${firmware}/boards/cortex-m/startup.c)
    target_include_directories(${board} PUBLIC ${firmware}/boards/cortex-m)
    target_compile_definitions(${board} PUBLIC RID_BOARD_NAME="${board}" RID_VERSION=${version})
    target_link_libraries(${board} PUBLIC ridgeid_interfaces)

    link_program(${board}-bootloader ${LAYOUT_BOOTLOADER} ${LAYOUT_SLOTS} 0)
    target_sources(${board}-bootloader PRIVATE
        ${firmware}/boot/bootloader.c ${arg_BOOTLOADER_SOURCES})

    set(files)
    foreach(sensor IN LISTS RIDGEID_SENSORS)
        set(name ${board}-${sensor})
        ridgeid_sensor_field(driver ${sensor} driver)
        add_library(${name} OBJECT ${firmware}/sensors/profile.c)
        ridgeid_use_sensor(${name} ${sensor})
        target_link_libraries(${name} PRIVATE ${board})
        foreach(slot 0 1)
            math(EXPR offset "${LAYOUT_SLOTS} + ${slot} * ${LAYOUT_SLOT_BYTES}")
            link_program(${name}-${slot} ${offset} ${LAYOUT_SLOT_BYTES} ${slot}
                ${name} ridgeid_${driver} ridgeid_app)
        endforeach()

        set(packer ${firmware}/../tools/pack_firmware.py)
        set(programs ${board}-bootloader ${name}-0 ${name}-1)
        list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE elves)
        set(factory ${PROJECT_BINARY_DIR}/images/${board}/${sensor}.${arg_FACTORY})
        add_custom_command(OUTPUT ${factory}
            COMMAND Python::Interpreter ${packer} ${factory} ${elves}
                --objcopy ${CMAKE_OBJCOPY} --slot-offset ${LAYOUT_SLOTS}
            DEPENDS ${packer} ${programs} VERBATIM)
        list(APPEND files ${factory})
    endforeach()
    add_custom_target(${board}-files ALL DEPENDS ${files})
endfunction()
