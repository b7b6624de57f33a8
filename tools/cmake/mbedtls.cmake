# Mbed TLS, pinned by its hash. Sets `mbedtls_folder` to the unpacked source.
#
# The archive comes from the machine's own Debian mirror if it has one, else from the release page.
# To build offline, put it in RIDGEID_DOWNLOADS as mbedtls-<version>.<extension>.
cmake_path(SET downloads NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/downloads)
set(RIDGEID_DOWNLOADS ${downloads} CACHE PATH "Where fetched sources are kept")

function(fetch_mbedtls archive name_in_debian)
    execute_process(COMMAND apt-get indextargets --no-release-info --format "$(REPO_URI)"
        OUTPUT_VARIABLE mirrors ERROR_QUIET)
    string(REGEX MATCHALL "[^\n]+" urls "${mirrors}")
    list(REMOVE_DUPLICATES urls)
    list(TRANSFORM urls APPEND pool/main/m/mbedtls/${name_in_debian})
    foreach(url IN LISTS urls ARGN)
        file(DOWNLOAD ${url} ${archive}.part STATUS status INACTIVITY_TIMEOUT 30)
        list(GET status 0 failed)
        if(NOT failed)
            file(RENAME ${archive}.part ${archive})
            return()
        endif()
    endforeach()
endfunction()

# Sets `mbedtls_folder` if this release can be had. `top` is the archive's own folder, and further
# arguments are other addresses of the archive.
function(try_mbedtls version extension top sha256)
    set(folder ${RIDGEID_DOWNLOADS}/${top})
    if(NOT EXISTS ${folder}/unpacked)
        set(archive ${RIDGEID_DOWNLOADS}/mbedtls-${version}.${extension})
        if(NOT EXISTS ${archive})
            fetch_mbedtls(${archive} mbedtls_${version}.orig.${extension} ${ARGN})
        endif()
        if(NOT EXISTS ${archive})
            message(WARNING "Could not download Mbed TLS ${version} as ${archive}")
            return()
        endif()
        file(SHA256 ${archive} found)
        if(NOT found STREQUAL sha256)
            message(FATAL_ERROR "${archive} is not Mbed TLS ${version}: delete it, and retry")
        endif()
        file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${RIDGEID_DOWNLOADS}
            PATTERNS ${top}/include ${top}/library ${top}/LICENSE)
        file(TOUCH ${folder}/unpacked)
    endif()
    set(mbedtls_folder ${folder} PARENT_SCOPE)
endfunction()

# The builds for the host and for each board share one copy, and may run at the same time.
file(LOCK ${RIDGEID_DOWNLOADS} DIRECTORY)
try_mbedtls(3.6.6 tar.bz2 mbedtls-3.6.6
    8fb65fae8dcae5840f793c0a334860a411f884cc537ea290ce1c52bb64ca007a
    https://github.com/Mbed-TLS/mbedtls/releases/download/mbedtls-3.6.6/mbedtls-3.6.6.tar.bz2)
if(NOT mbedtls_folder)
    # A mirror drops that release when a newer one comes, but keeps Debian 12's own.
    try_mbedtls(2.28.3 tar.gz Mbed-TLS-mbedtls-8f97ca5
        3b4953aa55a681e084d31892d9904cc5328d6b4958ea57b90ae4b4f94ae69a8d)
endif()
file(LOCK ${RIDGEID_DOWNLOADS} DIRECTORY RELEASE)
if(NOT mbedtls_folder)
    message(FATAL_ERROR "The link needs Mbed TLS: save one of the archives named above")
endif()
