# Planted stalls, for the tests and the benchmark.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 11)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

add_executable(stalls stalls.cpp marked_stage.cpp)
target_link_libraries(stalls PRIVATE judder::judder)

add_executable(unmarked_stalls stalls.cpp drawn_stage.cpp)
target_include_directories(unmarked_stalls PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(unmarked_stalls PRIVATE JUDDER_DISABLE GL_GLEXT_PROTOTYPES)
target_compile_options(unmarked_stalls PRIVATE -fno-sanitize=all)
target_link_options(unmarked_stalls PRIVATE -fno-sanitize=all)
target_link_libraries(unmarked_stalls PRIVATE OpenGL::OpenGL OpenGL::EGL Threads::Threads)

set_target_properties(stalls unmarked_stalls PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
