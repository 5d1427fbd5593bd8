# Each test_*.c is a program of its own, and each algorithms/*.c an algorithm that only tests use.
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS support/*.c algorithms/*.c)
file(GLOB TEST_ALGORITHMS CONFIGURE_DEPENDS algorithms/*.c)
winnow_add_kernels(test_kernels ${TEST_ALGORITHMS})
add_library(test_support OBJECT ${SUPPORT_SOURCES})
target_link_libraries(test_support PUBLIC winnow_all test_kernels PkgConfig::CHECK)
target_compile_definitions(test_support PUBLIC
  WINNOW_EXECUTABLE="$<TARGET_FILE:winnow>" WINNOW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# The conformance tests' kernels are a plugin, which those tests load.
file(GLOB CONFORMANCE_SOURCES CONFIGURE_DEPENDS conformance/*_kernels.c)
winnow_add_plugin(conformance_plugin ${CONFORMANCE_SOURCES})
set_target_properties(conformance_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_library(conformance OBJECT conformance/bench.c)
target_link_libraries(conformance PRIVATE test_support)

# Compiled programs stay in the build folder, and PoCL compiles a kernel once, not for each block size.
set(TEST_ENVIRONMENT WINNOW_CACHE_DIR=${PROJECT_BINARY_DIR}/cache POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/pocl
  POCL_WORK_GROUP_SPECIALIZATION=0
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/known_leaks.txt:print_suppressions=0)

file(GLOB TEST_SOURCES CONFIGURE_DEPENDS test_*.c)
foreach(source ${TEST_SOURCES})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  if(name MATCHES "^test_conformance")
    target_link_libraries(${name} PRIVATE conformance)
    add_dependencies(${name} conformance_plugin)
    set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON)
  endif()
  # Beside the executable, where the backends' modules are found.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(${name} winnow)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Checks: 0," ENVIRONMENT "${TEST_ENVIRONMENT}")
endforeach()
