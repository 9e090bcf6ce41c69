# What the daemon and the command-line client share, other than cryptography and the API.

pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
add_library(mortise_toml STATIC toml.cc)
target_include_directories(mortise_toml PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(mortise_toml
  PUBLIC absl::statusor PkgConfig::tomlplusplus PRIVATE absl::strings)
