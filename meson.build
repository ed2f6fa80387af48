project(
  'fpindex', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'default_library=both'],
)

cc = meson.get_compiler('c')
if host_machine.endian() != 'little' or cc.sizeof('void *') != 8
  error('fpindex maps its index in place, which needs a 64-bit little-endian machine')
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  '-ffp-contract=off', # fused multiply-adds would make scores differ between CPUs
  '-fno-math-errno',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wformat=2',
  language: 'c',
)

public_headers = files('include/fpindex.h', 'include/fpindex_backend.h')
public_include = include_directories('include')
install_headers(public_headers)

subdir('lib')
subdir('bindings/cpp')
if not meson.is_subproject() or get_option('tests')
  subdir('examples')
  subdir('tests/bench')
endif
if get_option('wheel')
  subdir('bindings/python')
endif
if get_option('tests')
  subdir('tests')
  if release_tests
    subdir('bindings/python/tests')
  endif
endif
