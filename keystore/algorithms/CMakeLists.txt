# The table of algorithms, and the key material behind it.

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(mortise_algorithms STATIC ${sources})
target_link_libraries(mortise_algorithms PUBLIC mortise_keystore_base)
