# All of the program but its scenes, which process/unwind builds in many ways and links with this.
# It reads whole stacks, so it cannot have a sanitizer.
get_filename_component(sources ../../../src ABSOLUTE)
file(GLOB unwinder CONFIGURE_DEPENDS ${sources}/unwind/*.c)
add_library(unwinder_alone OBJECT ${unwinder} ${sources}/record/stacks/linux/code_image.c)
set_target_properties(unwinder_alone PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_library(unwound STATIC main.c own_process.c $<TARGET_OBJECTS:unwinder_alone>)
# For the linter, which needs its flags.
add_library(unwound_scenes OBJECT EXCLUDE_FROM_ALL scenes.c)
foreach(target unwinder_alone unwound unwound_scenes)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE ${sources})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
endforeach()
# So that the frames above a scene need a register too, when it is blocked.
target_compile_options(unwound PRIVATE -fno-omit-frame-pointer)
