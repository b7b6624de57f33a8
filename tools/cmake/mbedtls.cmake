# Mbed TLS, pinned by its hash. Sets `mbedtls_folder` to the unpacked source.
#
# The archive comes from the machine's own Debian mirror if it has one, else from the release page.
# To build offline, put the archive in RIDGEID_DOWNLOADS.
set(mbedtls_version 3.6.6)
set(mbedtls_sha256 8fb65fae8dcae5840f793c0a334860a411f884cc537ea290ce1c52bb64ca007a)

cmake_path(SET downloads NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/downloads)
set(RIDGEID_DOWNLOADS ${downloads} CACHE PATH "Where fetched sources are kept")
set(mbedtls_name mbedtls-${mbedtls_version})
set(mbedtls_folder ${RIDGEID_DOWNLOADS}/${mbedtls_name})

function(fetch_mbedtls archive)
    execute_process(COMMAND apt-get indextargets --no-release-info --format "$(REPO_URI)"
        OUTPUT_VARIABLE mirrors ERROR_QUIET)
    string(REGEX MATCHALL "[^\n]+" urls "${mirrors}")
    list(REMOVE_DUPLICATES urls)
    list(TRANSFORM urls APPEND pool/main/m/mbedtls/mbedtls_${mbedtls_version}.orig.tar.bz2)
    set(releases https://github.com/Mbed-TLS/mbedtls/releases/download)
    foreach(url IN LISTS urls ITEMS ${releases}/${mbedtls_name}/${mbedtls_name}.tar.bz2)
        file(DOWNLOAD ${url} ${archive}.part STATUS status INACTIVITY_TIMEOUT 30)
        list(GET status 0 failed)
        if(NOT failed)
            file(RENAME ${archive}.part ${archive})
            return()
        endif()
    endforeach()
    message(FATAL_ERROR "Could not download Mbed TLS ${mbedtls_version}: save it as ${archive}")
endfunction()

# The builds for the host and for each board share one copy, and may run at the same time.
file(LOCK ${RIDGEID_DOWNLOADS} DIRECTORY)
if(NOT EXISTS ${mbedtls_folder}/unpacked)
    set(archive ${mbedtls_folder}.tar.bz2)
    if(NOT EXISTS ${archive})
        fetch_mbedtls(${archive})
    endif()
    file(SHA256 ${archive} sha256)
    if(NOT sha256 STREQUAL mbedtls_sha256)
        message(FATAL_ERROR "${archive} is not Mbed TLS ${mbedtls_version}: delete it, and retry")
    endif()
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${RIDGEID_DOWNLOADS}
        PATTERNS ${mbedtls_name}/include ${mbedtls_name}/library ${mbedtls_name}/LICENSE)
    file(TOUCH ${mbedtls_folder}/unpacked)
endif()
file(LOCK ${RIDGEID_DOWNLOADS} DIRECTORY RELEASE)
