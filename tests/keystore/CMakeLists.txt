find_package(SQLite3 REQUIRED)

mortise_add_test(keystore mortise_keystore SQLite::SQLite3)
target_compile_definitions(keystore_test PRIVATE MORTISE_POSTGRES=$<BOOL:${MORTISE_POSTGRES}>
  MORTISE_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
target_link_libraries(keystore_test PRIVATE mortise_postgres)
