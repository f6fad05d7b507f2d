# A stand-in for NVIDIA's library, under its name.
add_library(mock_nvml SHARED mock_nvml.c)
set_target_properties(mock_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                      C_VISIBILITY_PRESET default)
target_compile_definitions(mock_nvml PRIVATE _GNU_SOURCE)
