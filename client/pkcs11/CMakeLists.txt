# libmortise-pkcs11.so. It is loaded into other people's programs, so it links neither gRPC,
# protobuf nor Abseil, and exports nothing but the standard's entry points.

find_path(P11_KIT_INCLUDE_DIR p11-kit/pkcs11.h PATH_SUFFIXES p11-kit-1 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc ../frames/*.cc)
add_library(mortise-pkcs11 MODULE ${sources})
target_include_directories(mortise-pkcs11 SYSTEM PRIVATE
  ${P11_KIT_INCLUDE_DIR} ${PROJECT_BINARY_DIR}/generated)
add_dependencies(mortise-pkcs11 mortise_calls)
target_compile_definitions(mortise-pkcs11 PRIVATE
  MORTISE_VERSION_MAJOR=${PROJECT_VERSION_MAJOR} MORTISE_VERSION_MINOR=${PROJECT_VERSION_MINOR})
target_link_libraries(mortise-pkcs11 PRIVATE Mortise::host Threads::Threads)
# -Bsymbolic keeps the function list from pointing into another module that the host has loaded.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(mortise-pkcs11 PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic)
set_target_properties(mortise-pkcs11 PROPERTIES LINK_DEPENDS ${exports} DISABLE_PRECOMPILE_HEADERS ON)

# `cmake --install build/release --component pkcs11 --prefix /usr` installs and registers it. The
# registration names the module's path, which is known only then.
set(module_folder ${CMAKE_INSTALL_LIBDIR}/pkcs11)
install(TARGETS mortise-pkcs11 DESTINATION ${module_folder} COMPONENT pkcs11)
install(CODE "
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE module_path)
  cmake_path(APPEND module_path \"${module_folder}\" libmortise-pkcs11.so)
  configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/mortise.module.in\"
    \"${CMAKE_CURRENT_BINARY_DIR}/mortise.module\" @ONLY)" COMPONENT pkcs11)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/mortise.module
  DESTINATION ${CMAKE_INSTALL_DATADIR}/p11-kit/modules COMPONENT pkcs11)
