# Leaves the choice between the shared and the static library to whoever links it.
simulate_dep = declare_dependency(
  link_with: static_library('simulate', 'fingers.c', include_directories: public_include),
  include_directories: include_directories('.'),
  dependencies: cc.find_library('m'),
)
