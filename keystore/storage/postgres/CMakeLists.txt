# A library of its own, so that leaving it out rebuilds nothing else.
option(MORTISE_POSTGRES "Let replicas share a store in PostgreSQL, which needs libpq" ON)

add_library(mortise_postgres STATIC)
target_link_libraries(mortise_postgres PUBLIC mortise_keystore_base)
if(MORTISE_POSTGRES)
  find_package(PostgreSQL REQUIRED)
  target_sources(mortise_postgres PRIVATE
    change_log.cc older_replicas.cc postgres.cc server.cc session.cc standby.cc tables.cc)
  target_include_directories(mortise_postgres SYSTEM PUBLIC ${PostgreSQL_INCLUDE_DIRS})
  target_link_libraries(mortise_postgres PUBLIC ${CMAKE_DL_LIBS})
else()
  target_sources(mortise_postgres PRIVATE absent.cc)
endif()
