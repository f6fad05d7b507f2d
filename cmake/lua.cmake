# libjudder_lua.a, the adapter for Lua 5.4. A project with a Lua of its own names that target in
# JUDDER_LUA_TARGET.

if(NOT JUDDER_LUA_TARGET AND JUDDER_IS_TOP_LEVEL AND JUDDER_TOOL)
  find_package(PkgConfig REQUIRED)
  pkg_search_module(JUDDER_LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)
  set(JUDDER_LUA_TARGET PkgConfig::JUDDER_LUA)
endif()
if(NOT JUDDER_LUA_TARGET)
  return()
endif()

file(GLOB_RECURSE JUDDER_LUA_SOURCES CONFIGURE_DEPENDS src/adapters/lua/*.c)
judder_add_library(judder_lua lua STATIC ${JUDDER_LUA_SOURCES})
set_target_properties(judder_lua PROPERTIES C_VISIBILITY_PRESET hidden)
judder_show_system(judder_lua)
target_link_libraries(judder_lua PUBLIC judder::judder ${JUDDER_LUA_TARGET} rt)
