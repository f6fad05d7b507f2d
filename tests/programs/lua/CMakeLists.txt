add_executable(program_lua_engine engine.c)
set_target_properties(program_lua_engine PROPERTIES OUTPUT_NAME lua_engine
                                                    RUNTIME_OUTPUT_DIRECTORY ..)
target_compile_definitions(program_lua_engine PRIVATE _GNU_SOURCE)
target_link_libraries(program_lua_engine PRIVATE judder::lua)

# What scripts do under plain Lua, for comparison.
add_executable(program_lua_plain ${PROJECT_SOURCE_DIR}/examples/lua_host/main.c)
set_target_properties(program_lua_plain PROPERTIES OUTPUT_NAME lua_plain RUNTIME_OUTPUT_DIRECTORY ..
                                                   EXPORT_COMPILE_COMMANDS OFF)
target_compile_definitions(program_lua_plain PRIVATE JUDDER_DISABLE)
target_link_libraries(program_lua_plain PRIVATE judder::lua)

add_library(program_lua_module MODULE module.c)
set_target_properties(program_lua_module PROPERTIES OUTPUT_NAME lua_module
                                                    LIBRARY_OUTPUT_DIRECTORY ..)
target_compile_definitions(program_lua_module PRIVATE _GNU_SOURCE)
target_link_libraries(program_lua_module PRIVATE judder::lua)
