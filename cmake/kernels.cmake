# Finds the backends' toolkits, builds their modules, and compiles each file that holds kernels for all of them.
#
# For the CPU a kernel becomes an object for each level of instruction set. For any other device it becomes an
# image, which is embedded as data (backend/images.h): IMAGE_COMMAND_<kind> compiles one.

set(BUILT_BACKENDS cpu)
set(IMAGE_KINDS)
add_custom_target(winnow_backends)

function(winnow_add_backend name)
  add_library(winnow_${name} MODULE ${ARGN} base/status.c)
  target_link_libraries(winnow_${name} PRIVATE winnow_flags Threads::Threads)
  target_link_options(winnow_${name} PRIVATE LINKER:-Bsymbolic)
  add_dependencies(winnow_backends winnow_${name})
  set(BUILT_BACKENDS "${BUILT_BACKENDS},${name}" PARENT_SCOPE)
endfunction()

if(WINNOW_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(WINNOW_CUDA AND CUDAToolkit_FOUND)
  set(WINNOW_CUDA_FLAGS -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_75,code=compute_75
    CACHE STRING "What nvcc compiles for: by default the H100, and PTX for any card since Turing")
  winnow_add_backend(cuda backend/gpu/gpu.c)
  target_link_libraries(winnow_cuda PRIVATE CUDA::cudart_static CUDA::cuda_driver stdc++)
  set_target_properties(winnow_cuda PROPERTIES SKIP_BUILD_RPATH ON) # or the toolkit's stub would be the driver
  list(APPEND IMAGE_KINDS cuda)
  set(IMAGE_COMMAND_cuda ${CUDAToolkit_NVCC_EXECUTABLE} -x cu -std=c++20 -fatbin -Xfatbin -compress-all
    -fmad=false -lineinfo ${WINNOW_CUDA_FLAGS} $<$<BOOL:${WINNOW_WERROR}>:-Werror=all-warnings>)
endif()

if(WINNOW_HIP)
  find_program(HIPCC hipcc HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin)
  find_library(HIP_LIBRARY amdhip64 HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib)
  find_path(HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
endif()
if(WINNOW_HIP AND HIPCC AND HIP_LIBRARY AND HIP_INCLUDE_DIR)
  set(WINNOW_HIP_FLAGS --offload-arch=gfx90a --offload-arch=gfx1030 CACHE STRING "What hipcc compiles for")
  winnow_add_backend(hip backend/gpu/gpu.c)
  target_compile_definitions(winnow_hip PRIVATE __HIP_PLATFORM_AMD__)
  target_include_directories(winnow_hip SYSTEM PRIVATE ${HIP_INCLUDE_DIR})
  target_link_libraries(winnow_hip PRIVATE ${HIP_LIBRARY})
  list(APPEND IMAGE_KINDS hip)
  # Kernels are C, so what only C++ objects to is no fault.
  set(IMAGE_COMMAND_hip ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${HIPCC} --genco -std=c++17 -O3
    -ffp-contract=off -fhip-fp32-correctly-rounded-divide-sqrt -fno-gpu-flush-denormals-to-zero
    -Wno-c++11-narrowing -Wno-c99-designator -Wno-reorder-init-list -Wno-pass-failed
    -Wno-unused-command-line-argument ${WINNOW_HIP_FLAGS} $<$<BOOL:${WINNOW_WERROR}>:-Werror> -x hip)
endif()

if(WINNOW_OPENCL)
  find_package(OpenCL 2.2 QUIET) # the newest that CMake 3.22 knows
endif()
if(WINNOW_OPENCL AND OpenCL_FOUND)
  file(GLOB OPENCL_SOURCES CONFIGURE_DEPENDS backend/opencl/*.c)
  winnow_add_backend(opencl ${OPENCL_SOURCES} base/bytes.c base/file.c)
  target_link_libraries(winnow_opencl PRIVATE OpenCL::OpenCL PkgConfig::LIBRARIES)
  # An image is the preprocessed text. What a kernel may take from C's headers, the dialect has already.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/empty_headers)
  foreach(header float.h limits.h math.h stdbool.h stddef.h stdint.h)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty_headers/${header} CONTENT "")
  endforeach()
  list(APPEND IMAGE_KINDS opencl opencl_nvidia)
  set(IMAGE_COMMAND_opencl ${CMAKE_C_COMPILER} -E -std=c11 -undef -nostdinc -fno-working-directory
    -I${PROJECT_BINARY_DIR}/empty_headers -DDIALECT_OPENCL)
  set(IMAGE_COMMAND_opencl_nvidia ${IMAGE_COMMAND_opencl} -DDIALECT_NVIDIA)
endif()
message(STATUS "Backends: ${BUILT_BACKENDS}")

set(CPU_LEVELS BASELINE)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND CPU_LEVELS AVX2 AVX512)
  set(CPU_FLAGS_AVX2 -mavx2 -mfma -mbmi -mbmi2)
  set(CPU_FLAGS_AVX512 ${CPU_FLAGS_AVX2} -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=256)
endif()

# Compiles `source` to an image of each kind, and writes the C file that embeds them.
function(winnow_embed_images source kernels out)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  string(MAKE_C_IDENTIFIER ${name} stem)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/images/${stem})
  list(JOIN kernels "\", \"" kernels)
  set(text "#include \"backend/images.h\"\n")
  set(images)
  foreach(kind ${IMAGE_KINDS})
    set(image ${stem}.${kind})
    add_custom_command(OUTPUT ${image} DEPENDS ${source} DEPFILE ${image}.d COMMAND_EXPAND_LISTS VERBATIM
      COMMAND ${IMAGE_COMMAND_${kind}} -I${PROJECT_SOURCE_DIR} -MD -MT ${image} -MF ${image}.d ${source} -o ${image}
      COMMENT "Building ${kind} kernels of ${name}")
    string(APPEND text "KERNEL_IMAGE(${kind}, \"${name}\", \"${image}\", \"${kernels}\")\n")
    list(APPEND images ${image})
  endforeach()
  file(CONFIGURE OUTPUT ${stem}.c CONTENT "${text}" @ONLY)
  set_property(SOURCE ${stem}.c PROPERTY OBJECT_DEPENDS ${images})
  set(${out} ${stem}.c PARENT_SCOPE)
endfunction()

function(winnow_add_kernel_objects target part)
  add_library(${target}_${part} OBJECT ${ARGN})
  target_link_libraries(${target}_${part} PRIVATE winnow_flags)
  set_target_properties(${target}_${part} PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # clang-tidy reads a file once
  target_link_libraries(${target} INTERFACE $<TARGET_OBJECTS:${target}_${part}>)
  add_dependencies(${target} ${target}_${part})
endfunction()

# Linking `target` gives a program or a plugin the kernels of those sources that have any, for every backend.
# A kernel is a line that begins with KERNEL(name or SOMETHING_KERNEL(name.
function(winnow_add_kernels target)
  add_library(${target} INTERFACE)
  add_dependencies(${target} winnow_backends)
  set(sources)
  set(embedders)
  foreach(source ${ARGN})
    get_filename_component(source ${source} ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    string(REGEX MATCHALL "\n[A-Z_]*KERNEL\\([A-Za-z0-9_]+" kernels "${text}")
    list(TRANSFORM kernels REPLACE ".*\\(" "")
    if(kernels)
      list(APPEND sources ${source})
      winnow_embed_images(${source} "${kernels}" embedder)
      list(APPEND embedders ${embedder})
    endif()
  endforeach()
  if(NOT sources)
    return()
  endif()

  winnow_add_kernel_objects(${target} images ${embedders})
  foreach(level ${CPU_LEVELS})
    winnow_add_kernel_objects(${target} ${level} ${sources})
    target_compile_definitions(${target}_${level} PRIVATE DIALECT_CPU_LEVEL=CPU_${level})
    # Where vector code cannot pay, a lighter optimisation saves most of the build's time.
    set(optimisation -O3)
    if(WINNOW_SANITIZE OR (level STREQUAL "BASELINE" AND AVX2 IN_LIST CPU_LEVELS))
      set(optimisation -O1)
    endif()
    target_compile_options(${target}_${level} PRIVATE "$<$<CONFIG:Release>:${optimisation}>" ${CPU_FLAGS_${level}})
    # With the default model gcc can load the block index's offset into a mask register, which ld rejects.
    if(NOT CMAKE_POSITION_INDEPENDENT_CODE)
      target_compile_options(${target}_${level} PRIVATE -ftls-model=local-exec)
    endif()
  endforeach()
endfunction()

# Builds lib<target>.so from files of algorithms or kernels. Its kernels can be launched on every backend by a
# program that exports its symbols (ENABLE_EXPORTS) and has opened it with dlopen.
function(winnow_add_plugin target)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  winnow_add_kernels(${target}_kernels ${ARGN})
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE ${target}_kernels winnow_flags m)
endfunction()
