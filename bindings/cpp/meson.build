# Only headers, so no C++ compiler is needed here.
install_headers('include/fpindex.hpp')
install_subdir('include/fpindex', install_dir: get_option('includedir'), install_tag: 'devel')
meson.override_dependency(
  'fpindex',
  declare_dependency(dependencies: fpindex_dep, include_directories: 'include'),
)

# Meson's cmake module would need CMake at hand to write these.
cmake_folder = get_option('libdir') / 'cmake/fpindex'
shared = get_option('default_library') != 'static'
foreach name : ['fpindex-config.cmake', 'fpindex-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'VERSION': meson.project_version(),
      'HERE': get_option('prefix') / cmake_folder,
      'HEADERS': get_option('prefix') / get_option('includedir'),
      'KIND': shared ? 'SHARED' : 'STATIC',
      'LIBRARY': shared ? 'libfpindex.so.0' : 'libfpindex.a',
    },
    install_dir: cmake_folder,
    install_tag: 'devel',
  )
endforeach
