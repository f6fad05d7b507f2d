# Writes a C file that holds other files, as src/server/embedded.h declares them.
#
#   cmake -P embed.cmake OUTPUT FILE...

set(code "#include \"server/embedded.h\"\n")
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE 4 ${last})
  get_filename_component(name "${CMAKE_ARGV${index}}" NAME)
  string(MAKE_C_IDENTIFIER "${name}" name)
  file(READ "${CMAKE_ARGV${index}}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND code "static const unsigned char ${name}[] = {${bytes}};\n"
                     "const embedded_file embedded_${name} = {${name}, sizeof ${name}};\n")
endforeach()
file(WRITE "${CMAKE_ARGV3}" "${code}")
