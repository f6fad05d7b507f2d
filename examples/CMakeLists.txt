add_subdirectory(gpu)

add_executable(tick_server tick_server/main.c)
target_compile_definitions(tick_server PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(tick_server PRIVATE judder::judder)

add_executable(lua_host lua_host/main.c)
target_link_libraries(lua_host PRIVATE judder::lua)

# It has nothing of Judder's.
find_package(OpenGL QUIET COMPONENTS OpenGL EGL)
if(TARGET OpenGL::OpenGL AND TARGET OpenGL::EGL)
    add_executable(comets comets/main.c comets/materials.c comets/sectors.c)
    target_compile_definitions(comets PRIVATE _GNU_SOURCE GL_GLEXT_PROTOTYPES)
    target_compile_options(comets PRIVATE -g)
    target_link_libraries(comets PRIVATE OpenGL::OpenGL OpenGL::EGL Threads::Threads m)
endif()

find_path(CHIPMUNK_INCLUDE_DIR chipmunk/chipmunk.h)
find_library(CHIPMUNK_LIBRARY chipmunk)
if(NOT CHIPMUNK_INCLUDE_DIR OR NOT CHIPMUNK_LIBRARY)
    message(WARNING "Chipmunk2D was not found, so the example game is not built. "
                    "Install it (libchipmunk-dev on Debian and Ubuntu) and build again.")
    return()
endif()

# The game carries its script inside it.
file(READ game/village.lua script HEX)
string(REGEX REPLACE "(..)" "0x\\1," script "${script}")
file(GENERATE OUTPUT village.lua.inc CONTENT "${script}\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS game/village.lua)

add_executable(game
    game/ai.c
    game/assets.c
    game/jobs.c
    game/main.c
    game/render.c
    game/village.c
    game/world.c)
set_target_properties(game PROPERTIES
    C_STANDARD 11
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(game PRIVATE _POSIX_C_SOURCE=200809L)
# For the lines of `judder record --sample`.
target_compile_options(game PRIVATE -g)
target_include_directories(game SYSTEM PRIVATE "${CHIPMUNK_INCLUDE_DIR}")
target_include_directories(game PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(game PRIVATE judder::lua "${CHIPMUNK_LIBRARY}" m)
