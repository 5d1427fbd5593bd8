cmake_minimum_required(VERSION 3.22)
project(winnow VERSION 0.1.0 LANGUAGES C)

set(MALLOC_ENGINE SINGLE_ALLOC CACHE STRING "SINGLE_ALLOC: an arena a stream. MULTI_ALLOC: checked allocations")
set_property(CACHE MALLOC_ENGINE PROPERTY STRINGS SINGLE_ALLOC MULTI_ALLOC)
set(WINNOW_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")
option(WINNOW_WERROR "Treat warnings as errors" OFF)
option(WINNOW_TESTS "Build the tests" ON)
option(WINNOW_CUDA "Build the CUDA backend if nvcc is found" ON)
option(WINNOW_HIP "Build the HIP backend if hipcc is found" ON)
option(WINNOW_OPENCL "Build the OpenCL backend if its headers and loader are found" ON)
if(NOT MALLOC_ENGINE MATCHES "^(SINGLE|MULTI)_ALLOC$")
  message(FATAL_ERROR "MALLOC_ENGINE is ${MALLOC_ENGINE}; expected SINGLE_ALLOC or MULTI_ALLOC")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1") # with assertions
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH "$ORIGIN")

# No contraction, so that every backend gives the same bits.
add_library(winnow_flags INTERFACE)
target_include_directories(winnow_flags INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(winnow_flags INTERFACE _GNU_SOURCE)
target_compile_options(winnow_flags INTERFACE
  -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd
  -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-unused-parameter
  -Wno-missing-field-initializers $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>
  $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed> $<$<BOOL:${WINNOW_WERROR}>:-Werror>)
if(WINNOW_SANITIZE)
  target_compile_options(winnow_flags INTERFACE
    -fsanitize=${WINNOW_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
  target_link_options(winnow_flags INTERFACE -fsanitize=${WINNOW_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libcjson zlib liblzma libzstd liblz4 libxxhash)

file(GLOB_RECURSE ALGORITHM_SOURCES CONFIGURE_DEPENDS algorithms/*.c)
file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS
  base/*.c backend/cpu/*.c memory/*.c framework/*.c configuration/*.c formats/*.c)
list(FILTER CORE_SOURCES EXCLUDE REGEX "configuration/generator\\.c$")
file(GLOB_RECURSE APP_SOURCES CONFIGURE_DEPENDS simulation/*.c app/*.c)
file(GLOB COMMAND_SOURCES CONFIGURE_DEPENDS app/main.c app/*_command.c)
list(REMOVE_ITEM APP_SOURCES ${COMMAND_SOURCES})

include(cmake/kernels.cmake)

# Object libraries, because algorithms and kernels register themselves and nothing refers to them.
add_library(winnow_core OBJECT backend/backend.c backend/launch.c ${CORE_SOURCES} ${ALGORITHM_SOURCES})
target_link_libraries(winnow_core PUBLIC winnow_flags PkgConfig::LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} m)
set_property(SOURCE backend/backend.c PROPERTY COMPILE_DEFINITIONS WINNOW_BUILT_BACKENDS="${BUILT_BACKENDS}")
set_property(SOURCE memory/manager.c PROPERTY COMPILE_DEFINITIONS MALLOC_ENGINE=${MALLOC_ENGINE})
set_property(SOURCE app/trigger_command.c PROPERTY COMPILE_DEFINITIONS WINNOW_VERSION="${PROJECT_VERSION}")

# The built-in sequences are planned now, and become C tables.
file(GLOB SEQUENCES CONFIGURE_DEPENDS sequences/*.json)
add_executable(sequence_generator configuration/generator.c)
target_link_libraries(sequence_generator PRIVATE winnow_core)
add_custom_command(OUTPUT built_in_sequences.c DEPENDS sequence_generator ${SEQUENCES}
  COMMAND sequence_generator built_in_sequences.c ${SEQUENCES})

add_library(winnow_app OBJECT ${APP_SOURCES} built_in_sequences.c)
target_link_libraries(winnow_app PUBLIC winnow_core)

winnow_add_kernels(winnow_kernels ${ALGORITHM_SOURCES})

# Everything but the commands.
add_library(winnow_all INTERFACE)
target_link_libraries(winnow_all INTERFACE
  winnow_core winnow_kernels $<TARGET_OBJECTS:winnow_core> $<TARGET_OBJECTS:winnow_app>)

add_executable(winnow ${COMMAND_SOURCES})
target_link_libraries(winnow PRIVATE winnow_all)
add_dependencies(winnow winnow_app)

if(WINNOW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
