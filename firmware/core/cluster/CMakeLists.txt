add_library(ridgeid_cluster STATIC histogram.c tree.c)
target_include_directories(ridgeid_cluster PUBLIC .)
target_link_libraries(ridgeid_cluster PUBLIC ridgeid_core PRIVATE ridgeid_stages)

if(COMMAND ridgeid_bind)
    ridgeid_bind(ridgeid_cluster tree_format.h)
endif()
