add_library(ridgeid_app STATIC
    app.c
    blobs.c
    commands.c
    config.c
    enrol.c
    fingers.c
    hardware.c
    identify.c
    keys.c
    locate.c
    main.c
    port.c
    random.c
    throttle.c)
target_include_directories(ridgeid_app PUBLIC .)
target_link_libraries(ridgeid_app
    PUBLIC ridgeid_cluster ridgeid_core ridgeid_ef01 ridgeid_interfaces ridgeid_link ridgeid_locate ridgeid_store)
