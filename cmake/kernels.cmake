# Compiles each file that holds kernels for every backend.

set(BUILT_BACKENDS cpu)

if(WINNOW_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
if(WINNOW_CUDA AND CUDAToolkit_FOUND)
  string(APPEND BUILT_BACKENDS ",cuda")
  set(WINNOW_CUDA_FLAGS -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_75,code=compute_75
    CACHE STRING "What nvcc compiles for: by default the H100, and PTX for any card since Turing")
  add_library(winnow_cuda SHARED backend/gpu/gpu.c base/status.c)
  target_link_libraries(winnow_cuda PRIVATE winnow_flags CUDA::cudart_static stdc++)
endif()
message(STATUS "Backends: ${BUILT_BACKENDS}")

set(CPU_LEVELS BASELINE)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND CPU_LEVELS AVX2 AVX512)
  set(CPU_FLAGS_AVX2 -mavx2 -mfma -mbmi -mbmi2)
  set(CPU_FLAGS_AVX512 ${CPU_FLAGS_AVX2} -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=256)
endif()

function(winnow_cuda_object source out)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  string(MAKE_C_IDENTIFIER ${name} name)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/cuda_${name}.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d COMMAND_EXPAND_LISTS
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -x cu -std=c++20 -O3 -fmad=false -lineinfo ${WINNOW_CUDA_FLAGS}
      "$<$<BOOL:${WINNOW_WERROR}>:-Werror;all-warnings>" -Xcompiler -fPIC -I${PROJECT_SOURCE_DIR}
      -MD -MF ${object}.d -c ${source} -o ${object}
    COMMENT "Building CUDA kernels of ${name}")
  set(${out} ${object} PARENT_SCOPE)
endfunction()

# Linking `target` gives a program the kernels of those sources that have any.
function(winnow_add_kernels target)
  set(sources)
  foreach(source ${ARGN})
    file(STRINGS ${source} kernels REGEX "^(EVENT_)?KERNEL\\(")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    if(kernels)
      list(APPEND sources ${source})
    endif()
  endforeach()

  add_library(${target} INTERFACE)
  if(NOT sources)
    return()
  endif()
  foreach(level ${CPU_LEVELS})
    add_library(${target}_${level} OBJECT ${sources})
    target_link_libraries(${target}_${level} PRIVATE winnow_flags)
    target_compile_definitions(${target}_${level} PRIVATE DIALECT_CPU_LEVEL=CPU_${level})
    target_compile_options(${target}_${level} PRIVATE $<$<CONFIG:Release>:-O3> ${CPU_FLAGS_${level}})
    target_link_libraries(${target} INTERFACE $<TARGET_OBJECTS:${target}_${level}>)
    add_dependencies(${target} ${target}_${level})
  endforeach()

  if(TARGET winnow_cuda)
    foreach(source ${sources})
      winnow_cuda_object(${source} object)
      target_sources(winnow_cuda PRIVATE ${object})
    endforeach()
  endif()
endfunction()
