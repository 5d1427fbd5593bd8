# Each test_*.c is a program of its own, and each algorithms/*.c an algorithm that only tests use.
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS support/*.c algorithms/*.c)
file(GLOB TEST_ALGORITHMS CONFIGURE_DEPENDS algorithms/*.c)
winnow_add_kernels(test_kernels ${TEST_ALGORITHMS})
add_library(test_support OBJECT ${SUPPORT_SOURCES})
target_link_libraries(test_support PUBLIC winnow_all test_kernels PkgConfig::CHECK)
target_compile_definitions(test_support PUBLIC
  WINNOW_EXECUTABLE="$<TARGET_FILE:winnow>" WINNOW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB TEST_SOURCES CONFIGURE_DEPENDS test_*.c)
foreach(source ${TEST_SOURCES})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  # Beside the executable, where the backends' modules are found.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(${name} winnow)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Checks: 0,")
endforeach()
