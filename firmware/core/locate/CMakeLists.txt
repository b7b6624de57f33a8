add_library(ridgeid_locate STATIC
    autocorrelation.c
    blocks.c
    circle.c
    clusters.c
    locate.c
    prepare.c
    skeleton.c
    subspace.c)
target_include_directories(ridgeid_locate PUBLIC .)
target_link_libraries(ridgeid_locate PUBLIC ridgeid_core PRIVATE ridgeid_stages)
ridgeid_bind(ridgeid_locate ridgeid_locate.h)
