# Each folder adds to these, and uses only the folders before it.
sources = []
kernel_sources = [] # compiled once per SIMD level
subdir('core')
subdir('simd')
subdir('print')
subdir('formats')
subdir('store')
subdir('match')
subdir('backends')
subdir('index')
subdir('search')

private_include = [public_include, include_directories('.')]
system_deps = [dependency('threads'), cc.find_library('m')]
library_args = ['-DFPI_VERSION="@0@"'.format(meson.project_version())]

levels = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt']
  avx512 = ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mavx512vbmi',
            '-mavx512vpopcntdq']
  if get_option('emulate_avx512')
    library_args += '-DFPI_EMULATE_AVX512'
    avx512 = ['-Wno-psabi']
  endif
  levels += {'avx2': avx2, 'avx512': avx2 + avx512}
elif host_machine.cpu_family() == 'aarch64'
  levels += {'neon': []}
endif

objects = []
parts = {'common': [sources, []]}
foreach level, flags : levels
  if kernel_sources.length() > 0
    parts += {level: [kernel_sources, flags + ['-DFPI_LEVEL=' + level, '-DFPI_' + level.to_upper()]]}
  endif
endforeach
foreach name, part : parts
  objects += static_library(
    name, part[0],
    c_args: library_args + part[1],
    include_directories: private_include,
    dependencies: system_deps,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach

export_map = files('fpindex.map')
libfpindex = library(
  'fpindex',
  objects: objects,
  dependencies: system_deps,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'fpindex.map',
  link_depends: export_map,
  version: meson.project_version(),
  soversion: '0',
  install: true,
)
fpindex_dep = declare_dependency(link_with: libfpindex, include_directories: public_include)

# The same objects with their hidden symbols in reach, for tests and benchmarks.
fpindex_internal_dep = declare_dependency(
  link_with: static_library('internal', objects: objects, build_by_default: false),
  include_directories: private_include,
  dependencies: system_deps,
)

import('pkgconfig').generate(
  libfpindex,
  description: 'Finds a fingerprint among millions, from minutiae alone',
)
