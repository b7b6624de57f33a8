# ridgeid_flash stands alone, for the boards and the bootloader. ridgeid_store needs the core.
add_library(ridgeid_flash STATIC flash.c nor.c)
target_include_directories(ridgeid_flash PUBLIC include)

add_library(ridgeid_store STATIC
    blobs.c blocks.c deletions.c entries.c fingers.c gallery.c index.c journal.c merge.c stage.c
    store.c)
target_include_directories(ridgeid_store PUBLIC ../../shared)
target_link_libraries(ridgeid_store PUBLIC ridgeid_core ridgeid_flash)
ridgeid_bind(ridgeid_store include/rid_nor.h ../../shared/store_format.h ../boot/layout.h)
