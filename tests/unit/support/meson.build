support_deps = [dependency('check'), fpindex_internal_dep, simulate_dep]
test_support_dep = declare_dependency(
  link_whole: static_library('support', 'main.c', 'support.c', dependencies: support_deps,
                             c_args: '-DDEFAULT_DATA="@0@"'.format(default_data)),
  include_directories: include_directories('.', '..'),
  dependencies: support_deps,
)
