# Runs `hlsl-bindings check` in the build, whenever a file that it read has changed.
#
#   hlsl_bindings_check(<name> [STRICT] [PATHS <path>...] [BEFORE <target>...]
#                       [DEPENDS <file or target>...] [ARGS <argument>...])
#
# This adds the target <name> to the default build. Paths start from the current source folder.

cmake_policy(VERSION 3.21...4.0)

# The build runs this file as a script after a check, to make a depfile of the list of inputs.
if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  # The list stays one string, since a CMake list would cut a name at `;`.
  file(READ "${STATE}.inputs" inputs)
  if(CMAKE_HOST_WIN32)
    string(REPLACE "\\" "/" inputs "${inputs}")
  endif()
  # A folder's time tells that a file was added. Those of the build tree change in every build.
  file(REAL_PATH "${BUILD_TREE}" build_tree)
  string(REGEX REPLACE "[][\\^$.|?*+()]" "\\\\\\0" build_tree "${build_tree}")
  string(REPLACE "\n" "\n\n" inputs "\n${inputs}")
  string(REGEX REPLACE "\n![^\n]*\n" "" inputs "${inputs}")
  if(WATCHES_FOLDERS)
    string(REGEX REPLACE "\n${build_tree}/([^\n]*/)?\n" "" inputs "${inputs}")
    string(REPLACE "/\n" "\n" inputs "${inputs}")
  else()
    string(REGEX REPLACE "\n[^\n]*/\n" "" inputs "${inputs}")
  endif()
  string(REPLACE "$" "$$" rule "${STATE}.passed${inputs}")
  string(REGEX REPLACE "[ #]" "\\\\\\0" rule "${rule}")
  string(REGEX REPLACE "\n+" " " rule "${rule}")
  string(REGEX REPLACE "\\.passed (.*)" ".passed: \\1" rule "${rule}")
  file(WRITE "${STATE}.d" "${rule}\n")
  # The stamp has the time at which the check began, so an edit during it is not missed.
  file(RENAME "${STATE}.started" "${STATE}.passed")
  return()
endif()

function(hlsl_bindings_check name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STRICT" "" "PATHS;BEFORE;DEPENDS;ARGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hlsl_bindings_check: unexpected arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  # In a release archive the program lies one folder up.
  find_program(HLSL_BINDINGS_PROGRAM hlsl-bindings HINTS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/.." REQUIRED)

  set(options --format gcc)
  if(MSVC OR CMAKE_GENERATOR MATCHES "Visual Studio")
    set(options --format msvc)
  endif()
  if(arg_STRICT)
    list(APPEND options --strict)
  endif()
  # Visual Studio and Xcode take no folder as an input.
  string(REGEX MATCH "Ninja|Makefiles" watches_folders "${CMAKE_GENERATOR}")

  set(state "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}")
  add_custom_command(
    OUTPUT "${state}.passed"
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${state}.passed"
    COMMAND "${CMAKE_COMMAND}" -E touch "${state}.started"
    COMMAND "${HLSL_BINDINGS_PROGRAM}" check ${options} --list-inputs "${state}.inputs" ${arg_PATHS} ${arg_ARGS}
    COMMAND "${CMAKE_COMMAND}" "-DSTATE=${state}" "-DBUILD_TREE=${CMAKE_BINARY_DIR}"
            "-DWATCHES_FOLDERS=${watches_folders}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" ${arg_DEPENDS}
    DEPFILE "${state}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Checking HLSL bindings"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${state}.passed")
  foreach(target IN LISTS arg_BEFORE)
    add_dependencies(${target} ${name})
  endforeach()
endfunction()
