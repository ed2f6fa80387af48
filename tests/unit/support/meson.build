support_deps = [dependency('check'), fpindex_internal_dep, simulate_dep]
test_support_dep = declare_dependency(
  link_with: static_library(
    'support', 'handles.c', 'main.c', 'results.c', 'support.c',
    c_args: '-DDEFAULT_DATA="@0@"'.format(default_data),
    dependencies: support_deps,
  ),
  include_directories: include_directories('.', '..'),
  dependencies: support_deps,
)
