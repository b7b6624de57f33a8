add_library(ridgeid_ef01 STATIC
    buffers.c
    ef01.c
    instructions.c
    library.c
    matching.c
    packet.c
    settings.c
    system.c
    transfer.c)
target_include_directories(ridgeid_ef01 PUBLIC include)
# The application and this library call each other.
target_link_libraries(ridgeid_ef01 PRIVATE ridgeid_app)
