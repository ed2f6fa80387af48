encode_dep = declare_dependency(
  link_with: static_library('encode', 'encode.c', dependencies: support_deps),
  include_directories: include_directories('.'),
  dependencies: simulate_dep,
)
foreach name : ['editions', 'end_to_end', 'inputs', 'iso2005', 'reader', 'samples', 'transactions']
  unit_tests += {name: files('test_' + name + '.c', 'encode.c', 'records.c')}
endforeach
