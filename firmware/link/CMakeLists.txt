include(${CMAKE_CURRENT_LIST_DIR}/../../tools/cmake/mbedtls.cmake)

set(mbedtls_sources aes.c constant_time.c md.c platform_util.c sha256.c)
list(TRANSFORM mbedtls_sources PREPEND ${mbedtls_folder}/library/)
add_library(ridgeid_mbedtls STATIC ${mbedtls_sources})
target_include_directories(ridgeid_mbedtls SYSTEM PUBLIC ${mbedtls_folder}/include)
target_include_directories(ridgeid_mbedtls PUBLIC .)
target_compile_definitions(ridgeid_mbedtls PUBLIC MBEDTLS_CONFIG_FILE="crypto_config.h")

add_library(ridgeid_link STATIC crypto.c frame.c session.c)
target_include_directories(ridgeid_link PUBLIC . ../../shared)
target_link_libraries(ridgeid_link PUBLIC ridgeid_core PRIVATE ridgeid_mbedtls)
ridgeid_bind(ridgeid_link crypto.h frame.h session.h)
