# Leaves the choice between the shared and the static library to whoever links it.
simulate_dep = declare_dependency(
  link_with: static_library('fingers', 'fingers.c', include_directories: public_include),
  include_directories: include_directories('.'),
  dependencies: cc.find_library('m'),
)

simulate_command = executable('simulate', 'simulate.c', dependencies: [simulate_dep, fpindex_dep])
